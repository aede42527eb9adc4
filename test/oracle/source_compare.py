"""Compares two reports on sources that must agree, for the filtered and the padded oracle."""

import shlex
from collections import Counter, defaultdict
from pathlib import Path

from source_kernels import write_sources

FILES_PER_RUN = 10
TARGETS = ["75", "80", "86", "89", "90", "90a", "100a", "120", "120f"]
GPUS = ["t4", "a100", "rtx4090", "h100", "b200", "rtx5090"]


def generated_runs(folder, rng, count, families):
    """Each run's sources and cuarch's options: with a list, with only GPUs, or with neither."""
    for number, start in enumerate(range(0, count, FILES_PER_RUN)):
        targets = rng.sample(TARGETS, rng.randint(1, 3))
        paths = write_sources(folder, rng, targets[0], min(FILES_PER_RUN, count - start), families)
        gpus = ["--gpus", ",".join(rng.sample(GPUS, 2))]
        flags = [f"-gencode=arch=compute_{t},code=[sm_{t},compute_{t}]" for t in targets]
        flags += rng.choices([[], ["-rdc=true"], ["-G"]], weights=[8, 1, 1])[0]
        options = [[*gpus, "--", *flags], gpus, [], ["--", *flags]][number % 4]
        yield [path.name for path in paths], ["--cuda", rng.choice(["12.8", "13.0"]), *options]


def facts(report):
    """What must agree, each with its file."""
    verdicts = {
        (path, f"{entry['verdict']} for {sorted(entry['archs'])}, needs {entry.get('needs')}")
        for path, entry in report.sources.items()
    }
    return verdicts | {
        (finding["path"], "{line}:{column}: {level} {rule}".format(**finding))
        for finding in report.findings
    }


class Comparison:
    def __init__(self):
        self.verdicts = Counter()
        self.disagreements = 0

    def add(self, reports, options, show=lambda path: ""):
        """`reports` holds two, by their names. `show` gives what to print of a file."""
        first, second = reports.values()
        self.verdicts.update(entry["verdict"] for entry in first.sources.values())
        differing = facts(first) ^ facts(second)
        lines = defaultdict(list)
        for name, report in reports.items():
            for path, fact in sorted(facts(report) & differing):
                lines[path].append(f"  {name}: {fact}")
        for path in sorted(lines):
            print(f"disagreement: {shlex.join([path, *map(str, options)])}", *lines[path], sep="\n")
            for name, report in reports.items():
                print(*(f"  {name}: open: {why}\n" for why in report.reasons(path)), sep="", end="")
            print(show(Path(path)), flush=True)
        self.disagreements += len(lines)

    def finish(self):
        """Prints the figures, and returns whether the run failed."""
        total = sum(self.verdicts.values())
        shares = ", ".join(f"{self.verdicts[word]} {word}" for word in ("clear", "fails", "open"))
        print(f"{total} sources: {shares}\n{self.disagreements} disagreements")
        return self.disagreements > 0 or total == 0
