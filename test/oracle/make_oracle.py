"""Compare cuarch's Make with `make -n`, on generated Makefiles or on the folders given.

A generated Makefile shows its values as the output names of nvcc commands. For a folder, the images
that each source gets are compared. make -n runs a Makefile's $(shell), so give only copies of
projects that you have read.
"""

import functools
import os
import pathlib
import random
import re
import shlex
import subprocess
import sys
import tempfile

from shown_values import Tally, matrix_rows, option_parser

VALUES = ["80", "8.6 9.0", "70  75 90a", "a/x.cu b.cpp c", "", "sm_86", "1", "b a b"]
NAMES = ["A", "B", "C", "D", "E"]


class Makefile:
    def __init__(self, rng):
        self.rng = rng

    def text_of(self, names, depth=0):
        """Text that refers only to `names`, so that no variable refers to itself."""
        rng = self.rng
        if not names or depth > 2 or rng.random() < 0.15:
            return rng.choice(VALUES)
        name = rng.choice(names)
        forms = [
            f"$({name})", f"${{{name}}} @", f"$({name}:.cu=.o)", f"$({name}:%=sm_%)",
            "$(subst .,,@)", "$(patsubst %0,x%,@)", "$(patsubst b,,@)", "$(strip @)",
            "$(findstring 8,@)", "$(filter 8% %a,@)", "$(filter-out @,@)", "$(sort @)",
            "$(word 2,@)", "$(words @)", "$(wordlist 2,3,@)", "$(firstword @)", "$(lastword @)",
            "$(dir @)", "$(notdir @)", "$(suffix @)", "$(basename @)", "$(addprefix -,@)",
            "$(addsuffix .o,@)", "$(join @,@)", "$(if @,@,@)", "$(or @,@)", "$(and @,@)",
            "$(foreach v,@,<$v>@)", "$(call F,@,@)", "$(call REV,@)", f"$(origin {name})",
            f"$(flavor {name})", "$(wildcard *.cu src/*.cu no)",
            "$(shell echo '@' | tr -d . | cut -c1-9)",
            "$(shell test '@' -ge 80 2>/dev/null; echo $$?)", "@ \\\n    @",
            f"$($(if @,{name},NONE))",
        ]  # fmt: skip
        return re.sub("@", lambda _: self.text_of(names, depth + 1), rng.choice(forms))

    def assignment(self):
        index = self.rng.randrange(len(NAMES))
        modifier = self.rng.choice(["", "", "", "", "override ", "export "])
        operation = self.rng.choice(["=", ":=", "?=", "+=", "+=", "::="])
        comment = self.rng.choice(["", "", " # why"])
        return f"{modifier}{NAMES[index]} {operation} {self.text_of(NAMES[:index])}{comment}"

    def condition(self):
        rng = self.rng
        left, right = f"$(strip {self.text_of(NAMES, 2)})", rng.choice(VALUES)
        return rng.choice(
            [
                f"ifeq ({left}, {right})",
                f"ifneq ({left},)",
                f"ifeq \"{left}\" '{right}'",
                f"ifdef {rng.choice(NAMES)}",
                f"ifndef {rng.choice(NAMES)}",
            ]
        )

    def statement(self, depth=0):
        rng = self.rng
        roll = rng.random()
        if depth < 2 and roll < 0.25:
            arms = [self.statement(depth + 1) for _ in range(3)]
            tests = [self.condition(), f"else {self.condition()}", "else"]
            return "".join(f"{test}\n{arm}\n" for test, arm in zip(tests, arms)) + "endif"
        if roll < 0.32:
            return f"$(foreach n,{self.text_of(NAMES[:2], 2)},$(eval E += e$n))"
        if roll < 0.38:
            return f"define D\n{self.text_of(NAMES[:3])}\nendef"
        if roll < 0.5:
            target = rng.choice(["all", "lib", "k.o", "%.o", "gen_80"])
            return f"{target}: E {rng.choice(['=', '+=', ':=', '?='])} {self.text_of(NAMES[:4])}"
        return self.assignment()

    def recipe(self):
        text = self.text_of(NAMES).replace("\\\n", "")
        return f"\t@nvcc -c k.cu -o '[$@|$<|$^|$(@D)|$(E)|{text}]'"

    def files(self):
        rng = self.rng
        head = [
            "all: lib k.o obj/s.o ./t.ptx $(addprefix gen_,80 90) | sub",
            ".PHONY: all lib sub",
            "F = $2-$(1)",
            "REV = $(if $(strip $1),$(call REV,$(wordlist 2,99,$1)) $(firstword $1))",
            rng.choice(["VPATH = src", "vpath %.cu src"]),
        ]
        rules = [
            f"lib: k.o t.o\n{self.recipe()}",
            f"%.o: %.cu\n{self.recipe()}",
            rng.choice(
                [
                    f"obj/%.o: src/%.cu k.h\n{self.recipe()}",
                    f"obj/s.o: obj/%.o: %.cu\n{self.recipe()}",
                ]
            ),
            rng.choice([".SUFFIXES: .cu .ptx\n.cu.ptx:\n", "%.ptx: %.mid\n\t:\n%.mid: %.cu\n"])
            + self.recipe(),
            rng.choice(["k.o: k.h", "k.o: | k.h", f"k.o: k.h k.cu\n{self.recipe()}"]),
            "define GEN\ngen_$1: k.cu\n\tnvcc -c $$< -o '[$$@|$1|$$(E)]'\nendef\n"
            "$(foreach s,80 90,$(eval $(call GEN,$s)))",
            f"sub:\n\t$(MAKE) -s -C src {rng.choice(['', 'B=inner'])}",
        ]
        rng.shuffle(rules)
        statements = lambda count: [self.statement() for _ in range(count)]  # noqa: E731
        return {
            "Makefile": "\n".join(
                [*head, *statements(5), "include flags.mk", *rules, *statements(2)]
            ),
            "flags.mk": "\n".join(statements(3)),
            "src/Makefile": "C ?= own\nin:\n\tnvcc -c s.cu -o '[in|$(strip $(A)|$(B)|$(C))]'",
            **dict.fromkeys(["k.cu", "k.h", "src/s.cu", "src/t.cu"], ""),
        }


def nvcc_commands(folder, *arguments):
    """Yield the folder and the arguments of each nvcc command that `make -n` prints."""
    environment = {"PATH": os.environ["PATH"], "HOME": "/nonexistent", "LC_ALL": "C"}
    command = ["make", "-n", "-B", "-k", "-w", *arguments]
    printed = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True
    ).stdout
    folders = [folder]
    for line in printed.replace("\\\n", " ").splitlines():
        if moved := re.match(r"make\S*: (Entering|Leaving) directory '(.*)'", line):
            folders = [*folders, pathlib.Path(moved[2])] if moved[1] == "Entering" else folders[:-1]
        elif found := re.search(r"(?:^|[/\s])nvcc\"?\s(.*)", line):
            yield folders[-1], shlex.split(found[1])


def compare_generated(args):
    tally = Tally("make")
    for seed in range(args.seed, args.seed + args.count):
        rng = random.Random(seed)
        files = Makefile(rng).files()
        defines = rng.choice([[], ["A=given"], ["D=7 5"]])
        with tempfile.TemporaryDirectory() as scratch:
            folder = pathlib.Path(scratch)
            (folder / "src").mkdir()
            for name, text in files.items():
                (folder / name).write_text(text + "\n")
            expected = {words[-1] for _, words in nvcc_commands(folder, *defines)}
            options = [f"-D{define}" for define in defines]
            rows = matrix_rows(args.cuarch, folder, "--cuda", "13.0", *options, "Makefile")
        # cuarch also makes the goals that the default one does not reach.
        goals = {name.split("|")[0] for name in expected}
        found = {row["name"] for row in rows if row["name"].split("|")[0] in goals}
        case = f"seed {seed} {defines}:\n{files['Makefile']}\n--- flags.mk\n{files['flags.mk']}"
        tally.compare(expected, found, case)
    return tally.report("Makefiles")


@functools.cache
def images_of(cuarch, flags):
    """The cubins and PTX that nvcc's flags ask for. Another oracle tests this reading."""
    with tempfile.TemporaryDirectory() as folder:
        pathlib.Path(folder, "k.cu").write_text("")
        row = matrix_rows(cuarch, folder, "k.cu", "--", *flags)[0]
    return set(row["sass"]), set(row["ptx"])


def arch_flags(words):
    names = re.compile(r"-(arch|code|gencode|-generate-code|-gpu-architecture|-gpu-code)\b")
    return tuple(
        word
        for before, word in zip(["", *words], words)
        if names.match(word) or names.fullmatch(before)
    )


def makefile_in(folder):
    names = ("GNUmakefile", "makefile", "Makefile")
    return next(name for name in names if (folder / name).exists())


def compare_project(args, folder):
    options = [f"-D{define}" for define in args.define]
    rows = matrix_rows(args.cuarch, folder, *options, makefile_in(folder))
    tally = {"right": 0, "unknown": 0, "missed": 0, "wrong": 0}
    for directory, words in nvcc_commands(folder, *args.define):
        if {"-M", "-MM", "-E"} & set(words):
            continue
        for source in (word for word in words if word.endswith(".cu")):
            path = os.path.relpath(directory / source, folder)
            own = [row for row in rows if path in row["sources"]]
            known = [(set(row["sass"]), set(row["ptx"])) for row in own if row["status"] == "known"]
            expected = images_of(args.cuarch, arch_flags(words))
            verdict = (
                "right"
                if expected in known
                else "unknown"
                if len(known) < len(own)
                else "wrong"
                if own
                else "missed"
            )
            tally[verdict] += 1
            if verdict != "right" and tally[verdict] <= 3:
                print(f"  {verdict}: {path}: make gives {expected}, cuarch {known}")
    print(f"{folder}: " + ", ".join(f"{count} {verdict}" for verdict, count in tally.items()))
    return 1 if tally["wrong"] or tally["missed"] else 0


def main():
    parser = option_parser(__doc__)
    parser.add_argument("folders", nargs="*", type=lambda path: pathlib.Path(path).resolve())
    parser.add_argument(
        "-D", dest="define", action="append", default=[], help="a variable for the folders' make"
    )
    args = parser.parse_args()
    if args.folders:
        return max(compare_project(args, folder) for folder in args.folders)
    return compare_generated(args)


if __name__ == "__main__":
    sys.exit(main())
