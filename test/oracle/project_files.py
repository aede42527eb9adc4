"""A project's C++ and CUDA files, and what includes what, worked out without cuarch."""

import os
import random
import re
from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path, PurePath

from cuda_outline import DEFINE, INCLUDE

CODE_SUFFIXES = {".cu", ".cuh", ".h", ".hpp", ".hh", ".hxx", ".inl", ".inc", ".ipp", ".cpp", ".cc"}
FOREIGN_FOLDER = re.compile(
    r"(third|3rd)[_-]?party|vendor|dependencies|\..*|(.*[_-])?(hip|rocm|musa)", re.I
)


def read(path):
    return path.read_bytes().decode(errors="surrogateescape")


class Project:
    """Paths are relative to the root."""

    def __init__(self, root):
        if not root.is_dir():
            raise SystemExit(f"{root} is not a folder")
        self.root = root
        self.name = root.resolve().name
        self.files = sorted(
            Path(folder, name).relative_to(root)
            for folder, _, names in os.walk(root)
            if ".git" not in Path(folder).relative_to(root).parts
            for name in names
            if Path(folder, name).is_file()
        )
        self.by_name = defaultdict(list)
        for path in self.files:
            self.by_name[path.name].append(path)
        self.text = cache(lambda path: read(root / path))

    def random(self, seed):
        """A project's sample does not depend on which others are given."""
        return random.Random(f"{seed} {self.name}")

    def is_own(self, path):
        return not any(FOREIGN_FOLDER.fullmatch(folder) for folder in path.parent.parts)

    def resolve(self, name, includer):
        """The file beside the includer, or else the nearest whose path ends in the name."""
        candidates = self.by_name.get(PurePath(name).name, [])
        if (beside := Path(os.path.normpath(includer.parent / name))) in candidates:
            return beside
        parts = tuple(part for part in PurePath(name).parts if part != "..")
        return max(
            (path for path in candidates if path.parts[-len(parts) :] == parts),
            key=lambda path: len(os.path.commonprefix([path.parts, includer.parts])),
            default=None,
        )

    @cached_property
    def code(self):
        return [path for path in self.files if path.suffix in CODE_SUFFIXES]

    @cached_property
    def macros(self):
        """Each name that some file defines, with the text of each definition."""
        macros = defaultdict(list)
        for path in self.code:
            for name, body in DEFINE.findall(self.text(path)):
                macros[name].append(body)
        return dict(macros)

    @cached_property
    def sources(self):
        """The project's own .cu files, less those that another file includes."""
        included = {
            self.resolve(name, path)
            for path in self.code
            for name in INCLUDE.findall(self.text(path))
            if name.endswith(".cu")
        }
        return [p for p in self.code if p.suffix == ".cu" and self.is_own(p) and p not in included]

    def sample(self, seed, count):
        count = len(self.sources) if count is None else min(count, len(self.sources))
        return sorted(self.random(seed).sample(self.sources, count))
