"""Finds the kernels and device functions that a source has nvcc emit, as far as names can tell."""

from collections import Counter, defaultdict
from functools import cache

from cuda_outline import names_in, read_outline


class Sites:
    def __init__(self, project):
        self.project = project
        self.outline = cache(lambda path: read_outline(project.text(path), project.macros))
        self.of = cache(self.find)
        self.global_words = self.spellings("__global__")
        self.device_words = self.spellings("__device__")
        self.host_words = self.spellings("__host__")

    def spellings(self, keyword):
        """The keyword, and the macros that stand for it."""
        short = {
            name: names_in(" ".join(bodies))
            for name, bodies in self.project.macros.items()
            if not name.startswith("__") and not any("{" in body or ";" in body for body in bodies)
        }
        words = {keyword}
        while more := {name for name, names in short.items() if names & words} - words:
            words |= more
        return words

    def is_kernel(self, function):
        return bool(function.words & self.global_words)

    def is_device_function(self, function):
        """One that the host may call too is left out, since it may be the only caller."""
        barred = self.host_words | self.global_words | {"constexpr"}
        return bool(function.words & self.device_words) and not function.words & barred

    def files_of(self, source):
        files = [source]
        for path in files:
            for name in self.outline(path).includes:
                if (header := self.project.resolve(name, path)) and header not in files:
                    files.append(header)
        return files

    def is_root(self, function, is_in_source):
        if function.is_template:
            return False
        is_host = not function.words & self.device_words
        return self.is_kernel(function) or (is_host and is_in_source)

    def find(self, source):
        """Each file and function that the source uses, and that no other of its name could be."""
        files = self.files_of(source)
        functions = [(path, each) for path in files for each in self.outline(path).functions]
        uses, names = defaultdict(set), set(self.outline(source).instantiated)
        for path in files:
            for name, used in self.outline(path).uses.items():
                uses[name] |= used

        def is_used(path, function):
            is_unnamed = (
                function.name.lstrip("~") == function.owner or function.name == "operator()"
            )
            is_named = is_unnamed or function.name in names
            has_object = not function.owner or function.owner in names
            return self.is_root(function, path == source) or (is_named and has_object)

        used, expanded = {}, set()
        while True:
            while fresh := names - expanded:
                expanded |= fresh
                names.update(*(uses.get(name, ()) for name in fresh))
            more = {f: path for path, f in functions if f not in used and is_used(path, f)}
            if not more:
                break
            used |= more
            names.update(*(function.names for function in more))

        def key(function):
            return (function.owner if function.name == "operator()" else "", function.name)

        namesakes = Counter(key(function) for _, function in functions)
        classes = Counter(name for path in files for name in self.outline(path).classes)
        return [
            (path, function)
            for function, path in used.items()
            if self.project.is_own(path) and function.is_in_one_arm
            # Writing through a link could leave the copy.
            if not (self.project.root / path).is_symlink()
            if classes[function.owner] <= 1
            if namesakes[key(function)] == 1 or self.is_root(function, path == source)
        ]

    def kernels(self, source):
        return [
            (path, function)
            for path, function in self.of(source)
            if self.is_kernel(function)
            and self.outline(path).text[function.opening + 1 : function.closing].strip()
        ]

    def header_functions(self, source):
        if not any(self.is_kernel(function) for _, function in self.of(source)):
            return []
        return [
            (path, function)
            for path, function in self.of(source)
            if path != source and self.is_device_function(function)
        ]
