"""Measure the share of each project's sources that cuarch decides: those that are clear or fail.

A source that is open for want of a header that is not in the checkout is counted apart. One that
lacks a header of the toolkit, torch or the C++ library is not, since cuarch stands in for those.
"""

import argparse
import re
import sys
from collections import Counter
from pathlib import Path

from project_files import Project
from source_report import check, describe, parse_with_options

STOOD_IN_FOR = re.compile(
    r"(cuda|cub|thrust|nv|cooperative_groups|torch|ATen|c10)/.*|cuda(_\w+)?\.h|\w+"
)
COLUMNS = ("Sources", "Header absent", "Clear", "Fails", "Open")
CAUSES_SHOWN = 30


def absent_libraries(project, source, reasons):
    """`rmm/` for rmm/mr/pool.hpp, where no file of the project has that name."""
    headers = re.findall(r"([\w./+-]+) was not found", "\n".join(reasons))
    return {
        re.sub(r"(?<=\w/).*", "", header)
        for header in headers
        if not STOOD_IN_FOR.fullmatch(header) and not project.resolve(header, source)
    }


def cause_of(reason):
    """The reason less its places and numbers, so that those of many sources group."""
    return re.sub(r"\b\d+\b", "N", re.sub(r"[\w./+-]+:\d+(:\d+)?", "PLACE", reason))


class Measurement:
    def __init__(self):
        self.rows = {}
        self.libraries, self.causes = Counter(), Counter()
        self.examples = {}

    def add(self, project, sources, report):
        row = self.rows[project.name] = Counter(Sources=len(sources), seconds=report.seconds)
        for source in sources:
            verdict, reasons = report.verdict(source), report.reasons(source)
            if verdict in ("clear", "fails"):
                row[verdict.title()] += 1
            elif libraries := absent_libraries(project, source, reasons):
                row["Header absent"] += 1
                self.libraries.update(libraries)
            else:
                row["Open"] += 1
                for cause in sorted(set(map(cause_of, reasons))) or [f"{verdict}, with no reason"]:
                    self.causes[cause] += 1
                    self.examples.setdefault(cause, f"{project.name}/{source}")

    def print_causes(self):
        libraries = (f"{name} ({count})" for name, count in self.libraries.most_common())
        print(f"\nNot in the checkout: {', '.join(libraries) or 'nothing'}")
        print("\nWhy the other sources are open:" if self.causes else "\nNo other source is open.")
        for cause, count in self.causes.most_common(CAUSES_SHOWN):
            print(f"{count:5}  {cause}\n       as {self.examples[cause]}")

    def print_table(self):
        print("\n| Project |", *(f"{name} |" for name in COLUMNS), "Decided | Processor time |")
        print("|---" * (len(COLUMNS) + 3) + "|")
        for name, row in [*self.rows.items(), ("All", sum(self.rows.values(), Counter()))]:
            decided = row["Clear"] + row["Fails"]
            share = f"{decided / (decided + row['Open']):.0%}" if decided + row["Open"] else "-"
            cells = [name, *(row[column] for column in COLUMNS), share, f"{row['seconds']:.1f} s"]
            print("|", *(f"{cell} |" for cell in cells))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, help="sources from each project; by default, all")
    arguments = parse_with_options(parser)

    measurement = Measurement()
    for folder in arguments.projects:
        project = Project(folder)
        if not (sources := project.sample(arguments.seed, arguments.count)):
            print(f"{project.name} has no .cu file of its own", flush=True)
            continue
        report = check(["--gpus", "a100,h100", *sources, *arguments.options], folder)
        measurement.add(project, sources, report)
        for finding in report.findings:
            if finding["level"] == "error":
                print(f"{project.name}/{describe(finding)}", flush=True)
    measurement.print_causes()
    measurement.print_table()
    return not measurement.rows


if __name__ == "__main__":
    sys.exit(main())
