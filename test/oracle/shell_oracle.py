"""Compare cuarch's shell with bash on generated scripts.

Each script shows its values as the output names of nvcc commands. bash runs it with an nvcc that
only prints that name; `cuarch matrix` reads it. An unknown name is no disagreement.
"""

import pathlib
import random
import re
import subprocess
import sys
import tempfile

from shown_values import Tally, matrix_rows, option_parser

VALUES = [
    "80",
    "8.6",
    "7.5;8.0+PTX",
    "70 75  90a",
    "sm_86",
    "a/b/c.tar.gz",
    "12.4.1",
    "",
    "Ab,cd",
    "x:y::z",
]
NAMES = ["A", "B", "C", "D"]
OPERATIONS = [
    ":-dflt", "-dflt", ":+alt", "+alt", "#*.", "##*/", "%.*", "%%.*", "/./_", "//[0-9]/n", "//./",
    "/#8/x", "/%0/y", ":1", ":1:3", ":0:-0", "^^", ",,", "^", "//;/,", "#sm_", "%+PTX", ":=set",
]  # fmt: skip
FILTERS = [
    "tr -d .", "tr ';' ' '", "tr a-z A-Z", "tr -s ' '", "tr -cd '0-9\\n'", "tr ' ;' '\\n\\n'",
    "cut -d. -f1", "cut -d. -f2-", "cut -c2-4", "cut -d ' ' -f 1,3", "cut -s -d: -f2",
    "sed 's/\\.//g'", "sed -E 's/([0-9]+)\\.([0-9])/\\2-\\1/'", "sed -n 's/^sm_//p'", "sed 1d",
    "sed 's/[0-9]*/<&>/2'", "sed -e 's,/,+,' -e '$s/$/!/'", "sed -n '/8/{p;q}'", "sed 's/x*/-/g'",
    "grep -o '[0-9]\\+'", "grep -E '^[78]'", "grep -vc 8", "grep -oP '\\.\\K\\d+'", "grep -wo 75",
    "awk '{print $NF}'", "awk -F. '{print $1 * 10 + $2}'", "awk -F'[.;]' '{print $2 \"-\" NF}'",
    "awk '$1 > 75 {print NR, $1}'", "awk '{gsub(/[.]/, \"\"); print substr($0, 2)}'",
    "awk '{n = split($0, p, \".\"); if (n > 1) printf \"%s%d\\n\", p[1], p[2]; else print n}'",
    "head -n 1", "head -c 3", "tail -1", "tail -n +2", "sort", "sort -n", "sort -rV", "sort -u",
    "uniq", "wc -l", "wc -w", "rev", "xargs", "xargs -n1", "paste -sd,", "tac",
]  # fmt: skip

SIMPLE = [
    "{show} {word}",
    "{show} {word} {word}",
    '{show} "${L[@]}" "$@" {a,b}{1..2}',
    "{test} && {show} {word} || {show} {word}",
    "{name}={word}",
    "{name}+={word}",
    "export {name}={word}",
    "L=({word} {word} end)",
    "L+=({word})",
    "N=$(({number}))",
    "set -- {word} {word}",
    "IFS='{separator}' read -r A B <<< \"${name}\"",
    "IFS='{separator}' read -ra L <<< \"${name}\"",
    "{name}=$(cat <<END\n{piece} 'q'\nEND\n)",
]
COMPOUND = [
    "if {test}; then\n{block}\nelif {test}; then\n{block}\nelse\n{block}\nfi",
    "for {name} in {word} 9.0; do\n{body}\ndone",
    "for (({counter} = 0; {counter} < 2; {counter}++)); do\n{body}\ndone",
    'case "${name}" in\n8*|"")\n{block};;\n*.*)\n{block};&\n*)\n{block};;\nesac',
    "(\n{subshell}\n)",
]


class Script:
    def __init__(self, rng):
        self.rng = rng
        self.shown = 0

    def pick(self, *makers):
        return self.rng.choice(makers)()

    def name(self):
        return self.rng.choice(NAMES)

    def number(self, depth=0):
        if depth > 2 or self.rng.random() < 0.4:
            return self.rng.choice(["N", "$N", "3", "10", "${#A}", "${#L[@]}", "0x1f"])
        operation = self.rng.choice(["+", "-", "*", "<", "==", "&&", "||", ">=", "&", "!=", "|"])
        left, right = self.number(depth + 1), self.number(depth + 1)
        return self.rng.choice([f"{left} {operation} {right}", f"({left} {operation} {right}) % 7"])

    def piece(self):
        rng = self.rng
        return self.pick(
            lambda: f"${self.name()}",
            lambda: f"${{{self.name()}{rng.choice(OPERATIONS)}}}",
            lambda: f"${{{self.name()}{rng.choice(OPERATIONS)}}}",
            lambda: f"$(({self.number()}))",
            lambda: f"$({self.pipeline()})",
            lambda: f"$({self.pipeline()})",
            lambda: rng.choice(
                ["${L[1]}", "${L[*]}", "${L[@]:1:2}", "${L[@]/8/_}", "${!R}", "$#", "$*"]
            ),
            lambda: f"$(printf '%s-%3s|' ${self.name()} x)",
            lambda: f'$(f "${self.name()}" ${self.name()})',
            lambda: rng.choice(["$(basename /$A.x .x)", '$(dirname "$B")', "`expr $N + 2 \\* 3`"]),
        )

    def word(self):
        return self.pick(
            lambda: f"'{self.rng.choice(VALUES)}'",
            lambda: f'"{self.piece()}"',
            lambda: f'"{self.piece()} {self.piece()}"',
            lambda: f"x{self.piece()}",
            self.piece,
        )

    def pipeline(self):
        source = self.rng.choice(['echo "${}"', "echo ${}", "printf '%s\\n' ${}"]).format(
            self.name()
        )
        return " | ".join([source, *self.rng.sample(FILTERS, self.rng.randint(1, 3))])

    def condition(self, depth=0):
        rng, name = self.rng, self.name()
        if depth < 2 and rng.random() < 0.3:
            return rng.choice([" && ", " || "]).join(self.condition(depth + 1) for _ in range(2))
        return rng.choice(["", "! "]) + rng.choice(
            [
                f'[ -z "${name}" ]',
                f'test "${name}" = 80 -o "$N" -gt 3',
                f'[ "${name}" -ge 80 ]',
                f"[[ ${name} == *8* && -n ${self.name()} ]]",
                f"[[ ${name} =~ ^([0-9]+)\\.([0-9]) ]]",
                f'[[ "${name}" < "${self.name()}" ]]',
                f"(( {self.number()} ))",
                f'echo "${name}" | grep -q 5',
            ]
        )

    def show(self):
        self.shown += 1
        return f"show {self.shown}"

    def block(self, depth, in_loop):
        return "\n".join(self.statement(depth + 1, in_loop) for _ in range(self.rng.randint(1, 3)))

    def statement(self, depth=0, in_loop=False):
        forms = SIMPLE + (["{test} && break", "{test} && continue"] if in_loop else [])
        parts = {
            "name": self.name,
            "word": self.word,
            "piece": self.piece,
            "number": self.number,
            "test": self.condition,
            "show": self.show,
            "separator": lambda: self.rng.choice(";.: "),
            "counter": lambda: f"i{depth}",
            "block": lambda: self.block(depth, in_loop),
            "body": lambda: self.block(depth, True),
            "subshell": lambda: self.block(depth, False),
        }
        form = self.rng.choice(forms + (COMPOUND if depth < 2 else []))
        return re.sub(r"\{([a-z]+)\}", lambda found: parts[found[1]](), form)

    def text(self):
        lines = [f"{name}='{self.rng.choice(VALUES)}'" for name in NAMES]
        lines += [
            "N=5 R=B L=(70 '8 0' 90)",
            'f() { local A=$1; shift; [ $# -gt 1 ] && return; echo "$A<$*>"; }',
            'show() { nvcc -c k.cu -o "$(printf \'[%s]\' "$@")"; }',
        ]
        return "\n".join(lines + [self.statement() for _ in range(10)]) + "\n"


def names_from_bash(script):
    prelude = 'nvcc() { printf "%s\\0" "$4" >&3; }; exec 3>&1 >/dev/null; . "$0"'
    environment = {"PATH": "/usr/bin:/bin", "LC_ALL": "C"}
    done = subprocess.run(
        ["bash", "-c", prelude, script],
        capture_output=True,
        text=True,
        env=environment,
        cwd=script.parent,
    )
    return set(done.stdout.split("\0")[:-1])


def main():
    args = option_parser(__doc__).parse_args()
    tally = Tally("bash")
    with tempfile.TemporaryDirectory() as scratch:
        folder = pathlib.Path(scratch)
        (folder / "k.cu").write_text("")
        scripts = [folder / f"{seed}.sh" for seed in range(args.seed, args.seed + args.count)]
        for script in scripts:
            script.write_text(Script(random.Random(int(script.stem))).text())
        rows = matrix_rows(args.cuarch, folder, "--cuda", "13.0")
        for script in scripts:
            found = {row["name"] for row in rows if row["via"] == script.name}
            case = f"seed {script.stem}:\n{script.read_text()}"
            tally.compare(names_from_bash(script), found, case)
    return tally.report("scripts")


if __name__ == "__main__":
    sys.exit(main())
