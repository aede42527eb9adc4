"""Carry a value through each construct of Inputs/carriers.txt, and see that it arrives.

An instruction behind a carried input must not be clear, and neither must a store through a carried
pointer that only newer GPUs make. With --nvcc, an error behind a carried zero must be nvcc's too.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from source_report import check

FLAGS = ["-std=c++20", "--expt-relaxed-constexpr", "-gencode=arch=compute_75,code=sm_75"]
NEWER = "-gencode=arch=compute_90,code=sm_90"
SOURCE = """#include <new>
#define D __device__
using T = {type};
{declarations}
D inline void carry(T in, T &out, int n) {{ {statements} }}
__global__ void k(int *v, int n) {{
#if __CUDA_ARCH__ >= {oldest}
  T out{{}};
  carry({given}, out, n);
  {use}
#endif
}}
"""
INSTRUCTION = 'if (out) asm volatile("cp.async.wait_all;");\n  v[1] = 1;'
USES = {
    "input": {"type": "int", "given": "*v", "oldest": 750, "use": INSTRUCTION},
    "zero": {"type": "int", "given": "0", "oldest": 750, "use": INSTRUCTION},
    "pointer": {"type": "int *", "given": "v", "oldest": 900, "use": "*out = 1;"},
}


def carriers():
    for line in (Path(__file__).parent / "Inputs/carriers.txt").read_text().splitlines():
        if not line.startswith("#"):
            yield [part.strip() for part in line.replace(" | | ", " |  | ").split(" | ")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nvcc", action="store_true")
    parser.add_argument("--all", action="store_true", help="print every verdict")
    arguments = parser.parse_args()
    wrong = 0
    with tempfile.TemporaryDirectory() as folder:
        files = {}
        for index, (name, declarations, statements) in enumerate(carriers()):
            for use, parts in USES.items():
                text = SOURCE.format(declarations=declarations, statements=statements, **parts)
                Path(folder, f"{use}{index}.cu").write_text(text)
                files[f"{use}{index}.cu"] = name, use
        report = check(["--cuda", "13.0", "--gpus", "t4,h100", *files, "--", *FLAGS, NEWER], folder)
        errors = {finding["path"] for finding in report.findings if finding["level"] == "error"}
        for file, (name, use) in files.items():
            if use == "zero":
                command = ["nvcc", "-cubin", *FLAGS, file]
                is_wrong = (
                    arguments.nvcc
                    and file in errors
                    and subprocess.run(command, cwd=folder, capture_output=True).returncode == 0
                )
            else:
                is_wrong = report.verdict(file) == "clear"
            if is_wrong:
                print(f"{name}, with {use}: {report.verdict(file)}")
            wrong += is_wrong
            if arguments.all:
                print(f"  {name}, with {use}: {report.verdict(file)}")
        undecided = sum(report.verdict(file) == "open" for file in files)
    print(f"{len(files)} sources, {undecided} open, {wrong} wrong")
    return wrong > 0


if __name__ == "__main__":
    sys.exit(main())
