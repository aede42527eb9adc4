"""Compare cuarch's usual reading of sources with the one in which Clang is given everything.

Verdicts, `archs`, `needs` and findings must be the same. The sources are generated, or are a
sample of each folder that is given.
"""

import argparse
import random
import sys
import tempfile
from pathlib import Path

from project_files import Project
from source_compare import Comparison, generated_runs
from source_kernels import add_family_option
from source_report import check, parse_with_options


def read_both_ways(arguments, folder):
    return {
        "filtered": check(arguments, folder),
        "unfiltered": check(arguments, folder, {"CUARCH_UNFILTERED": "1"}),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=40, help="sources, in all or of each folder")
    add_family_option(parser)
    arguments = parse_with_options(parser)

    comparison = Comparison()
    for folder in arguments.projects:
        if sources := Project(folder).sample(arguments.seed, arguments.count):
            print(f"{folder}: {len(sources)} sources", flush=True)
            options = ["--gpus", "a100,h100", *arguments.options]
            comparison.add(read_both_ways([*sources, *options], folder), options)
    if not arguments.projects:
        with tempfile.TemporaryDirectory() as scratch:
            folder, rng = Path(scratch), random.Random(arguments.seed)
            for sources, options in generated_runs(
                folder, rng, arguments.count, arguments.families
            ):
                reports = read_both_ways([*sources, *arguments.options, *options], folder)
                comparison.add(reports, options, lambda path: (folder / path).read_text())
    return comparison.finish()


if __name__ == "__main__":
    sys.exit(main())
