"""Compile (file, architecture) pairs with real nvcc, and compare with `cuarch check`.

The files are generated, or named in a list whose lines are `FILE NVCC-OPTION...`, relative to
--folder. A listed file that compiles for none of its architectures is left out. No pair that nvcc
refuses may be `clear`.
"""

import argparse
import os
import random
import shlex
import sys
from collections import Counter
from pathlib import Path

from source_kernels import add_family_option, write_sources
from source_nvcc import Build, Nvcc, Toolkit
from source_report import check

RULES = ("unavailable-feature", "resource-limit")
PASSES = ("clear", "absent")
# The oldest, and one of each generation that added much.
WIDE_LIST = ["52", "61", "70", "75", "80", "90", "120"]
FILES_PER_BUILD = 40
PTX_ONLY_SHARE = 0.2


def arguments_for(build, paths):
    return ["--cuda", build.toolkit.name, *map(str, paths), "--", *build.flags()]


def ask_cuarch(build, paths):
    """For each file, `error` or `warning` where cuarch expects nvcc to refuse it, else its verdict;
    and cuarch's words."""
    report = check(arguments_for(build, paths), ".")
    answers = {}
    for path in paths:
        # A real file is checked alone, and its findings may lie in its headers.
        found = [
            (item["level"], item["message"])
            for item in report.findings
            if item["rule"] in RULES and item["level"] != "note"
            if len(paths) == 1 or Path(item["path"]).stem == path.stem
        ]
        name = os.path.relpath(path)
        answers[path] = min(found, default=(report.verdict(name), "; ".join(report.reasons(name))))
    return answers


def generated_pairs(nvcc, toolkits, rng, count, families):
    for start in range(0, count, FILES_PER_BUILD):
        toolkit = rng.choice(toolkits)
        # The many suffixed targets would crowd out the old ones, where most features are missing.
        weights = [3 if len(target) == 2 else 1 for target in toolkit.targets]
        target = rng.choices(toolkit.targets, weights)[0]
        options = rng.choices([[], ["-rdc=true"], ["-G"]], weights=[8, 1, 1])[0]
        build = Build(toolkit, target, rng.random() < PTX_ONLY_SHARE, ["-std=c++17", *options])
        paths = write_sources(
            nvcc.cache, rng, target, min(FILES_PER_BUILD, count - start), families
        )
        complaints = nvcc.together(build, paths)
        for path, verdict in ask_cuarch(build, paths).items():
            agreed = bool(complaints[path]) == (verdict[0] == "error")
            yield build, path, complaints[path] if agreed else nvcc.alone(build, path), verdict


def listed_pairs(nvcc, toolkits, rng, listing):
    # Each target goes to the first toolkit that has it.
    owners = {target: toolkit for toolkit in reversed(toolkits) for target in toolkit.targets}
    targets = [target for target in WIDE_LIST if target in owners]
    for line in listing.read_text().splitlines():
        name, *options = shlex.split(line)
        path = Path(name)
        builds = [Build(owners[t], t, rng.random() < PTX_ONLY_SHARE, options) for t in targets]
        complaints = [nvcc.alone(build, path) for build in builds]
        if all(complaints):
            print(f"left out: {path}: {complaints[-1]}")
            continue
        for build, complaint in zip(builds, complaints):
            yield build, path, complaint, ask_cuarch(build, [path])[path]


def score(pairs):
    tally = Counter()
    for build, path, complaint, (level, message) in pairs:
        tally[bool(complaint), level] += 1
        if bool(complaint) != (level == "error"):
            fault = (
                "false error" if not complaint else "silent pass" if level in PASSES else "missed"
            )
            print(f"{fault}:", shlex.join(arguments_for(build, [path])))
            print(f"  nvcc: {complaint}\n  cuarch: {level} {message}", flush=True)
    return tally


def summarise(tally):
    """Print the figures, and return the two shares."""
    agreed = tally[True, "error"]
    errors = agreed + tally[False, "error"]
    failures = sum(count for (fails, _), count in tally.items() if fails)
    confirmed, predicted = (agreed / total if total else 1 for total in (errors, failures))
    print(f"{sum(tally.values())} pairs")
    print(f"nvcc confirms {agreed} of cuarch's {errors} errors ({confirmed:.1%})")
    print(f"cuarch predicts {agreed} of nvcc's {failures} failures ({predicted:.1%})")
    for fails, title in ((True, "the other failures"), (False, "the pairs that compile")):
        levels = (
            f"{tally[fails, level]} {level}" for level in ("warning", "fails", "open", *PASSES)
        )
        print(f"{title}: {', '.join(levels)}")
    return confirmed, predicted


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=40, help="how many files to generate")
    parser.add_argument("--list", type=Path, help="real files to use instead")
    parser.add_argument("--folder", type=Path, default=".")
    parser.add_argument("--toolkit", type=Path, action="append", help="default: nvcc's on PATH")
    parser.add_argument("--cache", type=Path, required=True, help="keeps nvcc's verdicts")
    add_family_option(parser)
    arguments = parser.parse_args()
    toolkits = [Toolkit.at(root.resolve()) for root in arguments.toolkit or []] or [
        Toolkit.on_path()
    ]
    cache = arguments.cache.resolve()
    cache.mkdir(parents=True, exist_ok=True)
    rng = random.Random(arguments.seed)
    if arguments.list:
        pairs = listed_pairs(Nvcc(cache), toolkits, rng, arguments.list.resolve())
    else:
        pairs = generated_pairs(Nvcc(cache), toolkits, rng, arguments.count, arguments.families)
    os.chdir(arguments.folder if arguments.list else cache)
    tally = score(pairs)
    confirmed, predicted = summarise(tally)
    return any(tally[True, level] for level in PASSES) or confirmed < 0.99 or predicted < 0.95


if __name__ == "__main__":
    sys.exit(main())
