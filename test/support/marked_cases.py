"""Run `cuarch check` on each case of a file, and compare its findings on sizes with the marks.

A case starts with `=== NAME ARGUMENT...`, and each of its files with `--- PATH`. A line that ends
in the comment `warning` or `error` must get that, and one that ends in `finding` either. Every
other line must get at most a note, and nothing may be unresolved but the device code of a source.
"""

import json
import pathlib
import re
import shutil
import subprocess
import sys

MARK = re.compile(r" +(?:#|//) (warning|error|finding)$")
RULES = re.compile(r"-dim$|-dtype$|^tile-|^model-|-timing$|-overhead$")


def unpack(body, folder):
    """Writes the files without their marks, and returns the marks by path and line."""
    marks = {}
    parts = re.split(r"^--- (\S+)\n", body, flags=re.MULTILINE)
    for path, text in zip(parts[1::2], parts[2::2], strict=True):
        lines = text.split("\n")
        for number, line in enumerate(lines, 1):
            if mark := MARK.search(line):
                marks[path, number] = mark[1]
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text("\n".join(MARK.sub("", line) for line in lines))
    return marks


def faults_of(body, arguments, folder):
    marks = unpack(body, folder)
    command = ["cuarch", "check", "--no-cache", "--cuda", "12.8", "--format", "json", *arguments]
    output = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False).stdout
    report = json.loads(output)
    for finding in report["findings"]:
        if RULES.search(finding["rule"]) and finding["level"] != "note":
            path, line, level = finding["path"], finding["line"], finding["level"]
            if marks.pop((path, line), None) not in (level, "finding"):
                yield f"{path}:{line}: unexpected {level}: {finding['message']}"
    for (path, line), mark in marks.items():
        yield f"{path}:{line}: no {mark}"
    open_sources = {source["path"] for source in report["sources"] if source["verdict"] == "open"}
    for gap in report["unresolved"]:
        if gap["path"] in open_sources and gap["reason"].endswith(("pass -I", "pass --confirm")):
            continue
        yield f"{gap['path']}: unresolved: {gap['reason']}"


def main():
    source, scratch = map(pathlib.Path, sys.argv[1:])
    shutil.rmtree(scratch, ignore_errors=True)
    cases = re.split(r"^=== ", source.read_text(), flags=re.MULTILINE)[1:]
    faults = []
    for case in cases:
        head, body = case.split("\n", 1)
        name, *arguments = head.split()
        faults += [f"{name}/{fault}" for fault in faults_of(body, arguments, scratch / name)]
    print(*faults, sep="\n")
    return 1 if faults or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
