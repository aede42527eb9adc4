"""Runs `cuarch check` for the tools on sources, and reads its report."""

import argparse
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Report:
    findings: list
    unresolved: list
    sources: dict
    """The entries of `sources`, by path."""
    seconds: float
    """Processor time, with the workers'."""

    def verdict(self, path):
        """`absent` where the report has no entry for the source."""
        return self.sources.get(str(path), {}).get("verdict", "absent")

    def reasons(self, path):
        return [entry["reason"] for entry in self.unresolved if entry["path"] == str(path)]


def processor_seconds():
    times = os.times()
    return times.children_user + times.children_system


def check(arguments, folder, environment=None):
    command = ["cuarch", "check", "--no-cache", "-j1", "--format=json", *map(str, arguments)]
    start = processor_seconds()
    done = subprocess.run(
        command, cwd=folder, env=os.environ | (environment or {}), capture_output=True
    )
    # A source that passes a limit gives status 2, and a report all the same.
    if not done.stdout:
        said = done.stderr.decode(errors="replace")
        sys.exit(f"no report from {' '.join(command)} in {folder}: {done.returncode}\n{said}")
    report = json.loads(done.stdout)
    sources = {entry["path"]: entry for entry in report["sources"]}
    return Report(report["findings"], report["unresolved"], sources, processor_seconds() - start)


def places(finding):
    return [finding, *finding["related"]]


def describe(finding):
    return "{path}:{line}:{column}: {level}: {message} [{rule}]".format(**finding)


def parse_with_options(parser: argparse.ArgumentParser):
    """Parses the command line. `options` holds -I and all that follows `--`, for cuarch."""
    parser.add_argument("-I", dest="includes", metavar="DIR", action="append", default=[])
    parser.epilog = "-I, and the arguments after --, are passed to cuarch."
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    arguments = parser.parse_args(words[:end])
    includes = [word for folder in arguments.includes for word in ("-I", Path(folder).resolve())]
    arguments.options = [*includes, *words[end + 1 :]]
    return arguments
