"""Asks ptxas about every form, and condenses its answers into conditions on modifiers."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, reduce
from itertools import combinations
from operator import or_

from forms import DECLARATIONS, TYPE, Form, read_patterns
from toolkits import Refusal, Toolkit, rows

# A message, and the targets on which one toolkit gives it for one form.
Complaints = dict[str, frozenset[str]]
BATCH = 20_000
CRASH = "Segmentation fault"


def run_ptxas(toolkit: Toolkit, target: str, text: str) -> subprocess.CompletedProcess[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".ptx") as source:
        source.write(text)
        source.flush()
        command = [f"{toolkit.root}/bin/ptxas", f"-arch=sm_{target}", source.name, "-o", os.devnull]
        return subprocess.run(command, capture_output=True, text=True, errors="replace")


@cache
def newest_isa(toolkit: Toolkit) -> str:
    complaint = run_ptxas(toolkit, toolkit.targets[0], ".version 99.9\n.target sm_50\n").stderr
    version = re.search(r"current version is '([\d.]+)'", complaint)
    if not version:
        raise SystemExit(f"ptxas {toolkit.name} does not state its ISA version: {complaint}")
    return version[1]


def ask(toolkit: Toolkit, target: str, forms: list[Form], isa: str = "") -> dict[Form, list[str]]:
    """The errors of each form that has any."""
    head = f".version {isa or newest_isa(toolkit)}\n.target sm_{target}\n.address_size 64\n"
    head += f".visible .entry probe() {{\n{DECLARATIONS}\nhere:\n"
    first_line = head.count("\n") + 1
    errors: dict[Form, list[str]] = defaultdict(list)
    start, length = 0, BATCH
    while batch := forms[start : start + length]:
        # The last statement fails, which spares ptxas the compilation.
        run = run_ptxas(toolkit, target, head + "\n".join(map(str, batch)) + "\nstop; }\n")
        reached = 0
        for line, message in re.findall(r", line (\d+); (?:error|fatal) *: (.*)", run.stderr):
            index = int(line) - first_line
            reached = max(reached, min(index + 1, len(batch)))
            if 0 <= index < len(batch):
                errors[batch[index]].append(message.strip().replace(f"_{target}'", "_{target}'"))
        # A syntax error hides the lines after it, and so does a crash, which names no line.
        if not reached and len(batch) == 1:
            errors[batch[0]].append(CRASH)
            reached = 1
        start += reached
        length = min(BATCH, max(64, 4 * reached)) if reached else len(batch) // 2
    return errors


def valid_forms(toolkits: list[Toolkit]) -> list[Form]:
    """The candidates that some toolkit takes for some target."""
    patterns = read_patterns()
    everything = {form for forms in patterns.values() for form in forms}
    doubtful = sorted(everything)
    probes = [(toolkits[-1], target) for target in toolkits[-1].targets if target.endswith("a")]
    # Some instructions were dropped with Volta.
    probes += [(toolkit, "60") for toolkit in toolkits if "60" in toolkit.targets][-1:]
    for toolkit, target in probes:
        doubtful = sorted(ask(toolkit, target, doubtful))
    valid = everything.difference(doubtful)
    for pattern, forms in patterns.items():
        if valid.isdisjoint(forms):
            print(f"no toolkit takes any form of: {pattern}", file=sys.stderr)
    return sorted(valid)


@cache
def unreadable_modifiers(toolkit: Toolkit, modifiers: frozenset[str]) -> dict[str, str]:
    """Those that are syntax errors. Each form with one would cost a run for every target."""
    forms = [Form(f"mov.{modifier}", "r") for modifier in sorted(modifiers)]
    errors = ask(toolkit, toolkit.targets[0], forms)
    return {
        form.modifiers[0]: messages[-1]
        for form, messages in errors.items()
        if "syntax error" in messages[-1]
    }


def complaints(toolkit: Toolkit, forms: list[Form], newest: Toolkit) -> dict[Form, Complaints]:
    targets: dict[Form, dict[str, set[str]]] = {form: defaultdict(set) for form in forms}
    modifiers = frozenset(modifier for form in forms for modifier in form.modifiers)
    unreadable = unreadable_modifiers(toolkit, modifiers)
    # What the newest cannot read either is only out of place on `mov`.
    too_new = unreadable.keys() - unreadable_modifiers(newest, modifiers).keys()
    for form in forms:
        for modifier in sorted(too_new.intersection(form.modifiers)):
            targets[form][unreadable[modifier]] = set(toolkit.targets)
    readable = [form for form in forms if not targets[form]]
    for target in toolkit.targets:
        for form, messages in ask(toolkit, target, readable).items():
            for message in messages:
                targets[form][message].add(target)
    return {
        form: {message: frozenset(where) for message, where in found.items()}
        for form, found in targets.items()
    }


def terms(form: Form) -> frozenset[str]:
    """What a condition can test. Only the order of types has a meaning."""
    modifiers = form.modifiers
    pairs = zip(modifiers, modifiers[1:])
    ordered = [f"{a}.{b}" for a, b in pairs if TYPE.fullmatch(a) and TYPE.fullmatch(b)]
    return frozenset([*modifiers, *ordered, f"/{form.operand_count}"])


def plain(term: str) -> bool:
    return "." not in term and "/" not in term


def size(mask: int) -> int:
    return bin(mask).count("1")


def indices(mask: int) -> Iterable[int]:
    return (index for index, bit in enumerate(reversed(bin(mask))) if bit == "1")


class Learner:
    """Finds short conditions that pick out a set of one opcode's forms. Sets are bit masks."""

    def __init__(self, forms: list[Form]) -> None:
        self.terms = [terms(form) for form in forms]
        self.all = (1 << len(forms)) - 1
        self.having: dict[str, int] = defaultdict(int)
        for index, found in enumerate(self.terms):
            for term in found:
                self.having[term] |= 1 << index

    def meeting(self, condition: Iterable[str]) -> int:
        mask = self.all
        for term in condition:
            mask &= ~self.having[term[1:]] if term.startswith("!") else self.having[term]
        return mask

    def completed(self, seed: int, condition: list[str], allowed: int) -> list[str] | None:
        """Add `!` terms until only `allowed` forms are left, if the seed lacks enough."""
        while stray := self.meeting(condition) & ~allowed:
            lacking = sorted(self.terms[stray.bit_length() - 1] - self.terms[seed])
            if not lacking:
                return None
            best = max(lacking, key=lambda term: (plain(term), size(stray & self.having[term])))
            condition = [*condition, f"!{best}"]
        return condition

    def condition_for(self, seed: int, wanted: int, allowed: int, message: str) -> list[str] | None:
        """A condition that the seed meets, with many of `wanted` and nothing outside `allowed`."""
        present = sorted(self.terms[seed])
        if self.completed(seed, present, allowed) is None:
            return None
        starts = [list(start) for n in range(4) for start in combinations(present, n)]
        conditions = (self.completed(seed, start, allowed) for start in [*starts, present])

        # What carries over best to forms that were not tried comes first.
        def merit(condition: list[str]) -> tuple[bool, bool, int, int, int, int]:
            negated = sum(term.startswith("!") for term in condition)
            return (
                not condition or negated < len(condition),
                negated < 2,
                size(self.meeting(condition) & wanted),
                -negated,
                sum(map(plain, condition)) - 2 * len(condition),
                sum(term in message for term in condition),
            )

        return max((found for found in conditions if found is not None), key=merit)

    def cover(self, wanted: int, allowed: int, message: str) -> Iterable[str]:
        """Conditions for `wanted`. A form that only its operands set apart is left out."""
        found: list[set[str]] = []
        while wanted:
            seed = min(indices(wanted), key=lambda index: len(self.terms[index]))
            condition = self.condition_for(seed, wanted, allowed, message)
            wanted &= ~(1 << seed)
            if condition is not None:
                wanted &= ~self.meeting(condition)
                found = [other for other in found if not other > set(condition)] + [set(condition)]
        for each in found:
            yield " ".join(sorted(each, key=lambda term: (term[0] in "!/", term))) or "*"


def main_complaints(found: Complaints) -> Iterable[tuple[str, frozenset[str]]]:
    """The fewest messages that account for every refusal."""

    def rank(message: str) -> tuple[int, bool, bool]:
        return -len(found[message]), "target" not in message, "known instruction" not in message

    covered: set[str] = set()
    for message in sorted(found, key=rank):
        if not found[message] <= covered:
            covered |= found[message]
            yield message, found[message]


def refusals(toolkit: Toolkit, learner: Learner, answers: list[Complaints]) -> Iterable[Refusal]:
    wanted: dict[tuple[str, frozenset[str]], int] = defaultdict(int)
    given: dict[str, dict[frozenset[str], int]] = defaultdict(lambda: defaultdict(int))
    for index, found in enumerate(answers):
        for complaint in main_complaints(found):
            wanted[complaint] |= 1 << index
        for message, targets in found.items():
            given[message][targets] |= 1 << index
    for (message, targets), mask in wanted.items():
        allowed = reduce(
            or_, (forms for where, forms in given[message].items() if targets <= where)
        )
        for condition in learner.cover(mask, allowed, message):
            yield Refusal(toolkit, condition, message, targets)


def sections(toolkits: list[Toolkit]) -> dict[str, list[str]]:
    forms = valid_forms(toolkits)
    print(f"{len(forms)} forms of PTX", file=sys.stderr)
    by_opcode = defaultdict(list)
    for form in forms:
        by_opcode[form.opcode].append(form)
    learners = {opcode: Learner(family) for opcode, family in by_opcode.items()}
    found: dict[str, list[Refusal]] = defaultdict(list)
    for toolkit in toolkits:
        print(f"ptxas {toolkit.name}", file=sys.stderr)
        answers = complaints(toolkit, forms, toolkits[-1])
        for opcode, family in by_opcode.items():
            found[opcode] += refusals(toolkit, learners[opcode], [answers[form] for form in family])
    table = {}
    for opcode, family in by_opcode.items():
        tried = sorted({modifier for form in family for modifier in form.modifiers})
        table[opcode] = [f"tried {' '.join(tried)}"] if tried else []
        table[opcode] += rows(found[opcode], toolkits)
    return table
