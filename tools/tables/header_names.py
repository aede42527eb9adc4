"""Lists the headers of the toolkit's C++ libraries, so that no other name is found."""

from __future__ import annotations

from collections import defaultdict
from itertools import groupby

from toolkits import HEADERS, Toolkit

LISTING = HEADERS / "toolkit_headers.txt"
LIBRARIES = ("cooperative_groups", "cub", "cuda", "thrust")


def names_in(toolkit: Toolkit) -> set[str]:
    return {
        path.relative_to(folder).as_posix()
        for folder in toolkit.include_folders
        for library in LIBRARIES
        for path in (folder / library).rglob("*")
        if path.is_file() and path.suffix in ("", ".h", ".cuh")
    }


def listing(toolkits: list[Toolkit]) -> str:
    names = {toolkit: names_in(toolkit) for toolkit in toolkits}
    folders: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name in sorted(set().union(*names.values())):
        folder, _, file = name.rpartition("/")
        for present, group in groupby(toolkits, lambda toolkit: name in names[toolkit]):  # noqa: B023
            if present:
                run = list(group)
                first = "" if run[0] == toolkits[0] else run[0].name
                last = "" if run[-1] == toolkits[-1] else run[-1].name
                folders[folder, f"{first}-{last}"].append(file)
    lines = [
        "# Written by tools/tables/generate.py from the headers of these toolkits. Do not edit.",
        f"# {' '.join(toolkit.name for toolkit in toolkits)}",
        "# A line is: folder | first and last toolkit, where not the oldest or newest | files.",
    ]
    lines += [
        f"{folder} | {span} | {' '.join(files)}"
        for (folder, span), files in sorted(folders.items())
    ]
    return "\n".join(lines) + "\n"
