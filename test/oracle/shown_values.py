"""What the oracles of Make and the shell share.

Each shows values as the output names of nvcc commands, which `cuarch matrix` lists.
"""

import argparse
import json
import subprocess


def option_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--cuarch", default="cuarch")
    return parser


def matrix_rows(cuarch, folder, *arguments):
    command = [cuarch, "matrix", "--format", "json", *arguments]
    return json.loads(subprocess.check_output(command, cwd=folder))["targets"]


class Tally:
    """Counts the cases. One with a name that cuarch does not know is no disagreement."""

    def __init__(self, tool):
        self.tool = tool
        self.cases = self.values = self.unknown = self.disagreements = 0

    def compare(self, expected, found, case):
        self.cases += 1
        self.values += len(expected)
        if any("?" in name for name in found):
            self.unknown += 1
        elif found != expected:
            self.disagreements += 1
            print(case)
            print(f"only {self.tool}: {sorted(expected - found)}")
            print(f"only cuarch: {sorted(found - expected)}")

    def report(self, noun):
        """Print the totals, and return the exit status."""
        print(
            f"{self.cases} {noun}, {self.values} values, {self.unknown} unknown, "
            f"{self.disagreements} disagree"
        )
        return 1 if self.disagreements or not self.values else 0
