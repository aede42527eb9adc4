"""Asks ptxas which version of the PTX ISA brought each form, which holds for older toolkits too."""

from __future__ import annotations

import re
from collections import defaultdict

from forms import Form, read_patterns
from ptx import Learner, ask, unreadable_modifiers
from toolkits import ROOT, Toolkit

LISTING = ROOT / "rules/ptx_isa.txt"
# That of CUDA 11.0, the oldest toolkit in rules/toolkits.yaml, and its newest target.
OLDEST_ISA, OLDEST_TARGET = "7.0", "80"


def listing(toolkit: Toolkit) -> str:
    candidates = sorted({form for forms in read_patterns().values() for form in forms})
    modifiers = frozenset(modifier for form in candidates for modifier in form.modifiers)
    unreadable = unreadable_modifiers(toolkit, modifiers).keys()
    readable = [form for form in candidates if unreadable.isdisjoint(form.modifiers)]
    invalid = ask(toolkit, toolkit.targets[-1], readable)
    valid = [form for form in readable if form not in invalid]
    errors = ask(toolkit, OLDEST_TARGET, valid, OLDEST_ISA)
    families: dict[str, list[Form]] = defaultdict(list)
    for form in valid:
        families[form.opcode].append(form)

    lines = [
        f"# Written by tools/tables/generate.py from ptxas {toolkit.name}. Do not edit.",
        f"# A line is: opcode | condition, as in ptx.txt | PTX ISA, where newer than {OLDEST_ISA}.",
    ]
    for opcode, family in families.items():
        learner = Learner(family)
        needs = [
            max(re.findall(r"ISA \.?version (\d\.\d)", " ".join(errors.get(form, []))), default="")
            for form in family
        ]
        for isa in sorted(set(needs) - {""}):
            wanted = sum(1 << index for index, need in enumerate(needs) if need == isa)
            allowed = sum(1 << index for index, need in enumerate(needs) if need >= isa)
            lines += [f"{opcode} | {each} | {isa}" for each in learner.cover(wanted, allowed, "")]
    return "\n".join(lines) + "\n"
