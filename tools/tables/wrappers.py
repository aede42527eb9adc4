"""Reads what each toolkit's <cuda/ptx> declares, and which targets take each overload."""

from __future__ import annotations

import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from toolkits import HEADERS, Refusal, Toolkit, rows

STAND_IN = HEADERS / "standin/cccl/ptx.h"
NAMESPACE = re.compile(r"namespace cuda(?:::| *\{ *namespace )ptx *\{ *inline namespace \w+ *\{")
STRING = r'"(?:[^"\\]|\\.)*"'
PUNCTUATION = re.compile(STRING + "|[{};]")
# What a function calls in place of its instruction, on a target that lacks it.
MARKER = re.compile(r"\w*__(?:cuda_ptx|atomic)_\w*supported\w*")
NOISE = re.compile(
    r"__attribute__ *\(\((?:[^()]|\([^()]*\))*\)\)|\[\[[^]]*\]\]"
    r"|\b(?:static|inline|__inline__|noexcept)\b"
    r"|(?:::)?\bcuda::(?:std|ptx)::(?:__\d::)?"
)
# When a use fails ("written", "emitted" or "varies"), and the message.
Failure = tuple[str, str]


@dataclass(frozen=True, order=True)
class Overload:
    name: str
    parameters: str
    template: str
    result: str

    @staticmethod
    def of(head: str) -> Overload:
        """Reads a function's head. Parameters lose their names, which differ between toolkits."""
        head = " ".join(NOISE.sub("", head).split()).replace("typename", "class")
        for index, name in enumerate(dict.fromkeys(re.findall(r"\b_[A-Z]\w*", head))):
            head = re.sub(rf"\b{name}\b", f"_T{index}", head)
        head = re.sub(r" ?\b__(?!half|nv_|u?int128)\w+", "", head)
        head = re.sub(r" ?(==|=) ?", r" \1 ", head).replace("( ", "(")
        head = re.sub(r"\b(enable_if_t|is_\w+|conditional_t)\b", r"std::\1", head)
        parts = re.fullmatch(r"(?:template ?<(.*?)> )?([\w:]+\*?) (\w+)\((.*)\)", head.strip())
        if not parts:
            raise SystemExit(f"cannot read this function of cuda::ptx: {head}")
        return Overload(parts[3], parts[4], parts[1] or "class = void", parts[2])

    @property
    def signature(self) -> str:
        return f"{self.name}({self.parameters})"

    @property
    def constraint(self) -> str:
        """What sets it apart from an overload with the same parameters."""
        tests = re.findall(r"enable_if_t<(.*?), bool>", self.template)
        return f"where {' and '.join(tests)}" if tests else f"of <{self.template}>"


@dataclass
class Wrappers:
    """What one toolkit has in cuda::ptx."""

    # The enumerators of each family of tags, and each tag's family and enumerator.
    families: dict[str, list[str]] = field(default_factory=dict)
    tags: dict[str, tuple[str, str]] = field(default_factory=dict)
    # The targets on which each overload fails.
    failures: dict[Overload, dict[str, Failure]] = field(default_factory=dict)

    @property
    def names(self) -> set[str]:
        return {overload.name for overload in self.failures}


def unresolved(marker: str) -> str:
    return f"ptxas fatal: Unresolved extern function '{marker}'"


def declarations(text: str) -> Iterator[tuple[str, str]]:
    """The head and the braced body of each declaration in cuda::ptx."""
    for opening in NAMESPACE.finditer(text):
        start = body = opening.end()
        depth = 0
        for mark in PUNCTUATION.finditer(text, start):
            depth += (mark[0] == "{") - (mark[0] == "}")
            if depth < 0:
                break
            if mark[0] == "{" and depth == 1:
                body = mark.start()
            elif depth == 0 and mark[0] in "};":
                split = body if mark[0] == "}" else mark.start()
                yield text[start:split], text[split : mark.end()]
                start = mark.end()


def is_public_function(head: str) -> bool:
    head = NOISE.sub("", head)
    return bool(re.search(r"\s[a-z]\w*\(.*\)[\s\w]*$", head, re.S)) and not re.search(
        r"\s__\w+\(", head
    )


def instructions(body: str) -> list[str]:
    literals = re.findall(rf"\basm\b[\w\s]*\(\s*((?:{STRING}\s*)+)", body)
    texts = ("".join(part[1:-1] for part in re.findall(STRING, each)) for each in literals)
    return [text.replace("\\t", " ") for text in texts]


def refused_by_ptxas(toolkit: Toolkit, target: str, texts: list[str]) -> dict[str, str]:
    """Some guards in the headers let through more than ptxas does. rules/ptx.txt has its words."""
    command = ["cuarch-features", "ptx", toolkit.name, target]
    answers = subprocess.check_output(command, input="\n".join(texts), text=True)
    refusals = re.findall(r"^(\d+): .*: refused, [^;]*; (.*)", answers, re.M)
    return {
        texts[int(line) - 1]: words.replace(f"_{target}'", "_{target}'") for line, words in refusals
    }


def read_target(toolkit: Toolkit, target: str, text: str, found: Wrappers) -> None:
    bodies: dict[Overload, str] = {}
    for head, body in declarations(text):
        if family := re.search(r"enum class dot_(\w+)", head):
            found.families[family[1]] = re.findall(r"\w+", body)
        elif tag := re.search(r"using (\w+)_t\s*=\s*(\w+)_t<dot_\w+::(\w+)>", head):
            found.tags[tag[1]] = tag[2], tag[3]
        elif body != ";" and is_public_function(head):
            bodies[Overload.of(head)] = body
    texts = {overload: instructions(body) for overload, body in bodies.items()}
    refused = refused_by_ptxas(toolkit, target, sorted(set().union(*texts.values())))
    for overload, body in bodies.items():
        failures = found.failures.setdefault(overload, {})
        words = [refused[each] for each in texts[overload] if each in refused]
        if marker := MARKER.search(body):
            stage = "varies" if texts[overload] else "emitted"
            failures[target] = stage, unresolved(marker[0])
        elif words:
            stage = "emitted" if len(words) == len(texts[overload]) else "varies"
            failures[target] = stage, words[0]


def read(toolkit: Toolkit, targets: Iterable[str]) -> Wrappers:
    found = Wrappers()
    if any((folder / "cuda/ptx").exists() for folder in toolkit.include_folders):
        for target in targets:
            print(f"<cuda/ptx> of {toolkit.name}, sm_{target}", file=sys.stderr)
            text = toolkit.preprocess("#include <cuda/ptx>\n", target)
            if text is None:
                raise SystemExit(f"nvcc {toolkit.name} refuses <cuda/ptx> for sm_{target}")
            read_target(toolkit, target, text, found)
    return found


def refusals(toolkit: Toolkit, failures: dict[str, Failure]) -> Iterator[Refusal]:
    # Older targets may fail in other words. The nearest miss explains best.
    for stage, message in dict(failures.values()).items():
        targets = frozenset(target for target in failures if failures[target][0] == stage)
        yield Refusal(toolkit, stage, message, targets)


class Generator:
    def __init__(self, toolkits: list[Toolkit]) -> None:
        answers = {toolkit: read(toolkit, toolkit.targets) for toolkit in toolkits}
        self.answers = {toolkit: found for toolkit, found in answers.items() if found.failures}
        self.toolkits = list(self.answers)
        self.overloads: dict[str, set[Overload]] = defaultdict(set)
        for found in self.answers.values():
            for overload in found.failures:
                self.overloads[overload.name].add(overload)

    def declared(self, name: str) -> dict[Toolkit, set[Overload]]:
        """A toolkit that lacks the name gets the nearest one's overloads, which it refuses."""
        having = {
            toolkit: own
            for toolkit, found in self.answers.items()
            if (own := self.overloads[name] & found.failures.keys())
        }
        return {
            toolkit: having[min((t for t in having if t >= toolkit), default=max(having))]
            for toolkit in self.toolkits
        }

    def section(self, overloads: set[Overload]) -> list[str] | None:
        """One answer for these overloads of a name, unless a toolkit treats them differently."""
        found: list[Refusal] = []
        for toolkit, wrappers in self.answers.items():
            own = [
                wrappers.failures[each] for each in sorted(overloads) if each in wrappers.failures
            ]
            if len({tuple((t, failure[0]) for t, failure in each.items()) for each in own}) > 1:
                return None
            name = min(overloads).name
            if own:
                found += refusals(toolkit, own[0])
            elif any(overload.name == name for overload in wrappers.failures):
                words = f'error: no instance of overloaded function "cuda::ptx::{name}" matches'
                found.append(Refusal(toolkit, "varies", words, frozenset(toolkit.targets)))
            else:
                words = f'error: namespace "cuda::ptx" has no member "{name}"'
                found.append(Refusal(toolkit, "written", words, frozenset(toolkit.targets)))
        return rows(found, self.toolkits)

    def rows_of(self, name: str) -> Iterator[tuple[str, set[Overload], list[str]]]:
        """One row for a name whose overloads agree, and else one for each list of parameters."""
        overloads = self.overloads[name]
        if (section := self.section(overloads)) is not None:
            yield name, overloads, section
            return
        for signature, group in groupby(sorted(overloads), lambda overload: overload.signature):
            alike = set(group)
            if (section := self.section(alike)) is not None:
                yield signature, alike, section
            else:
                for one in sorted(alike):
                    yield f"{signature} {one.constraint}", {one}, self.section({one}) or []

    def condition(self, having: list[Toolkit]) -> str:
        """A toolkit that was not asked goes with the one before it."""
        spans = []
        for present, group in groupby(self.toolkits, lambda toolkit: toolkit in having):
            run = list(group)
            after = [toolkit for toolkit in self.toolkits if toolkit > run[-1]]
            tests = [f"__CUARCH_TOOLKIT >= {run[0].macro_value}"] * (run[0] != self.toolkits[0])
            tests += [f"__CUARCH_TOOLKIT < {toolkit.macro_value}" for toolkit in after[:1]]
            spans += [" && ".join(tests)] * present
        return " || ".join(spans)

    def tags(self) -> Iterator[str]:
        families: dict[str, set[str]] = defaultdict(set)
        tags: dict[str, tuple[str, str]] = {}
        for found in self.answers.values():
            tags |= found.tags
            for family, values in found.families.items():
                families[family].update(values)
        for family in sorted(families):
            yield f"__CUARCH_TAGS({family}, {', '.join(sorted(families[family]))})"
        for tag, (family, value) in sorted(tags.items()):
            yield f"__CUARCH_TAG({tag}, {family}, {value})"

    def run(self) -> tuple[str, dict[str, list[str]]]:
        """The stand-in, and the table's sections."""
        table: dict[str, list[str]] = {}
        blocks: dict[str, list[str]] = defaultdict(list)
        for name in sorted(self.overloads):
            declared = self.declared(name)
            for row, overloads, section in self.rows_of(name):
                table[f"cuda::ptx::{row}"] = section
                for overload in sorted(overloads):
                    having = [toolkit for toolkit in declared if overload in declared[toolkit]]
                    blocks[self.condition(having)].append(
                        f"template <{overload.template}> __CUARCH_ROW(cuda::ptx::{row}) "
                        f"{overload.result} {overload.signature};"
                    )
        lines = [
            "// cuda::ptx. Written by tools/tables/generate.py from the real headers. Do not edit.",
            "#pragma once",
            "#include <standin/cccl/ptx_tags.h>",
            "",
            "namespace cuda::ptx {",
            "",
            *self.tags(),
        ]
        for condition, block in sorted(blocks.items()):
            lines += ["", f"#if {condition}", *block, "#endif"] if condition else ["", *block]
        return "\n".join([*lines, "", "} // namespace cuda::ptx", ""]), table
