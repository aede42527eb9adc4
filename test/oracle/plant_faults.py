"""Plant faults in a copy of a project, one at a time, and count how often cuarch finds them.

A plant is `found` where a new finding of the right rule is at it, `open` where cuarch says that it
could not decide the source, and else `neither`. A `neither` is code that nvcc never emits, or a
silent pass: read each. A plant in a header is checked through one source that uses the function.
"""

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from cuda_outline import Function
from plant_sites import Sites
from project_files import Project
from source_report import check, describe, parse_with_options, places

OUTCOMES = ("found", "open", "neither", "not counted")


@dataclass(frozen=True)
class Fault:
    name: str
    rule: str
    newest_arch: int
    """A list with nothing this old gives neither GPU an image with the fault."""
    opening: str
    closing: str = ""


INSTRUCTION = Fault(
    "instruction", "unavailable-feature", 90, ' asm volatile("tcgen05.fence::after_thread_sync;");'
)
COMPILED_OUT = Fault(
    "compiled-out", "empty-kernel", 89, "\n#if __CUDA_ARCH__ >= 900\n", "\n#endif\n"
)
# More than an H100 has, since sm_90a may pass 48 KiB.
SHARED_MEMORY = Fault(
    "shared-memory",
    "resource-limit",
    90,
    " { __shared__ int planted[65536]; planted[threadIdx.x] = clock(); __syncthreads();"
    " if (planted[blockIdx.x] == 7) __nanosleep(1); }",
)
# A device function that is compiled out is no fault while its kernel does other work.
KINDS = [
    (INSTRUCTION, Sites.kernels),
    (COMPILED_OUT, Sites.kernels),
    (SHARED_MEMORY, Sites.kernels),
    (INSTRUCTION, Sites.header_functions),
    (SHARED_MEMORY, Sites.header_functions),
]


@dataclass
class Plant:
    fault: Fault
    source: Path
    path: Path
    function: Function
    original: str

    def text(self):
        before, after = self.function.opening + 1, self.function.closing
        body = self.fault.opening + self.original[before:after] + self.fault.closing
        return self.original[:before] + body + self.original[after:]

    def line(self, offset):
        return self.original.count("\n", 0, offset) + 1

    def findings(self, report, is_planted):
        """Those of the fault's rule with a place in the function."""
        added = (self.fault.opening + self.fault.closing).count("\n") if is_planted else 0
        lines = range(self.line(self.function.start), self.line(self.function.closing) + added + 1)
        return [
            finding
            for finding in report.findings
            if finding["rule"] == self.fault.rule
            if any(at["path"] == str(self.path) and at["line"] in lines for at in places(finding))
        ]

    def is_in_planted_text(self, place):
        opening = self.function.opening
        column = opening - self.original.rfind("\n", 0, opening)
        is_on_line = (place["path"], place["line"]) == (str(self.path), self.line(opening))
        return is_on_line and 0 < place["column"] - column <= len(self.fault.opening.split("\n")[0])


def choose_plants(project, seed, count):
    """The kinds take turns. Each draws a source and then a function, and none is drawn twice."""
    rng, sites, taken = project.random(seed), Sites(project), set()
    kinds = rng.sample(KINDS, len(KINDS))
    while kinds and len(taken) < count:
        fault, candidates = kind = kinds.pop(0)
        for source in rng.sample(project.sources, len(project.sources)):
            if free := [site for site in candidates(sites, source) if (fault, *site) not in taken]:
                path, function = rng.choice(free)
                taken.add((fault, path, function))
                kinds.append(kind)
                yield Plant(fault, source, path, function, project.text(path))
                break


def copy_text(original, copy):
    """Data that is not text keeps only its name, which is all that a build file could test."""
    with open(original, "rb") as file:
        is_text = b"\0" not in file.read(4096)
    if is_text:
        shutil.copyfile(original, copy)
    else:
        Path(copy).touch()


def copy_project(project, copy):
    ignored = shutil.ignore_patterns(".git")
    shutil.copytree(project.root, copy, symlinks=True, ignore=ignored, copy_function=copy_text)
    for folder, _, _ in os.walk(copy):
        os.chmod(folder, 0o755)
    if (project.root / ".git").exists():
        (copy / ".git").mkdir()


def classify(plant, report, check_unplanted):
    """The outcome, and the reason for it."""
    archs = report.sources.get(str(plant.source), {}).get("archs", [])
    if archs and (oldest := min(int(a.rstrip("af")) for a in archs)) > plant.fault.newest_arch:
        gpus = "the A100" if oldest == 90 else "both GPUs"
        return "not counted", f"the project's list ({', '.join(archs)}) leaves out {gpus}"
    findings = plant.findings(report, is_planted=True)
    new = [each for each in findings if any(map(plant.is_in_planted_text, places(each)))]
    if findings and not new:
        old = {each["message"] for each in plant.findings(check_unplanted(), is_planted=False)}
        new = [each for each in findings if each["message"] not in old]
        if not new and plant.fault is COMPILED_OUT:
            return "not counted", "the kernel is empty without the plant"
    if new:
        return "found", describe(new[0])

    # `archs` does not show that a list has no PTX, and so no image for either GPU to find empty.
    uncovered = [each for each in report.findings if each["rule"] == "gpu-not-covered"]
    for finding in uncovered:
        if plant.fault is COMPILED_OUT and re.search("A100.*H100", finding["message"]):
            return "not counted", describe(finding)
    verdict, reasons = report.verdict(plant.source), report.reasons(plant.source)
    # A source that fails for another cause still lists what was not decided.
    if verdict == "open" or (verdict == "fails" and reasons):
        return "open", "; ".join(reasons)
    same_rule = [each for each in report.findings if each["rule"] == plant.fault.rule]
    others = [describe(each) for each in same_rule + uncovered]
    doubts = [f"under {condition}" for condition in plant.function.conditions]
    return "neither", "; ".join([f"{verdict} for [{', '.join(archs)}]", *doubts, *others[:3]])


def try_plant(plant, copy, options):
    def check_with(text):
        (copy / plant.path).write_bytes(text.encode(errors="surrogateescape"))
        return check(["--gpus", "a100,h100", plant.source, *options], copy)

    try:
        report = check_with(plant.text())
        outcome, reason = classify(plant, report, lambda: check_with(plant.original))
    finally:
        (copy / plant.path).write_bytes(plant.original.encode(errors="surrogateescape"))
    return {
        "project": copy.name,
        "fault": plant.fault.name,
        "path": str(plant.path),
        "line": plant.line(plant.function.opening),
        "function": "::".join(filter(None, [plant.function.owner, plant.function.name])),
        "source": str(plant.source),
        "outcome": outcome,
        "reason": reason,
        "seconds": round(report.seconds, 2),
    }


def try_project(project, arguments):
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, project.name)
        copy_project(project, copy)
        for plant in choose_plants(project, arguments.seed, arguments.count):
            yield try_plant(plant, copy, arguments.options)


def print_table(results, key):
    print(f"\n| {key.title()} | Found | Open | Neither | Not counted |\n|---|---|---|---|---|")
    for name in sorted({result[key] for result in results}):
        tally = Counter(result["outcome"] for result in results if result[key] == name)
        print(f"| {name} |", *(f"{tally[outcome]} |" for outcome in OUTCOMES))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=10, help="plants in each project")
    parser.add_argument("--output", default=os.devnull, help="a file for a JSON line a plant")
    arguments = parse_with_options(parser)

    results = []
    with open(arguments.output, "w") as output:
        for folder in arguments.projects:
            for result in try_project(Project(folder), arguments):
                results.append(result)
                print(json.dumps(result), file=output, flush=True)
                if result["outcome"] != "found":
                    line = "{outcome}: {fault} in {function} at {project}/{path}:{line}"
                    print((line + ", through {source}\n  {reason}").format(**result), flush=True)
    print_table(results, "project")
    print_table(results, "fault")
    tally = Counter(result["outcome"] for result in results)
    counted = len(results) - tally["not counted"]
    print(
        f"\nfound {tally['found']} of {counted}; {tally['open']} open, {tally['neither']} neither"
    )
    return not counted or tally["neither"] > 0 or tally["found"] * 10 < counted * 9


if __name__ == "__main__":
    sys.exit(main())
