"""Carry a value through each construct of Inputs/carriers.txt, and see that it arrives.

An instruction behind a carried input must not be clear, and neither must a store through a carried
pointer that only newer GPUs make. With --nvcc, an error behind a carried zero must be nvcc's too.
With --host, a launch of an empty kernel must not be clear unless a carried capability guards it,
and must then not fail.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from source_report import check

FLAGS = ["-std=c++20", "--expt-relaxed-constexpr", "-gencode=arch=compute_75,code=sm_75"]
NEWER = "-gencode=arch=compute_90,code=sm_90"
HEAD = """#include <new>
#define D {space}
using T = {type};
{declarations}
D inline void carry(T in, T &out, int n) {{ {statements} }}
"""
KERNEL = """__global__ void k(int *v, int n) {{
#if __CUDA_ARCH__ >= {oldest}
  T out{{}};
  carry({given}, out, n);
  {use}
#endif
}}
"""
LAUNCH = """__global__ void k(int *v) {{
#if __CUDA_ARCH__ >= 900
  *v = 1;
#endif
}}
void run(int *v, int n, int input) {{
  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  T out{{}};
  carry({given}, out, n);
  if ({test}) k<<<1, 1>>>(v);
}}
"""
INSTRUCTION = 'if (out) asm volatile("cp.async.wait_all;");\n  v[1] = 1;'
# The carried type, the code that uses it, and the verdict that would be wrong.
USES = {
    "input": ("int", KERNEL.format(given="*v", oldest=750, use=INSTRUCTION), "clear"),
    "zero": ("int", KERNEL.format(given="0", oldest=750, use=INSTRUCTION), None),
    "pointer": ("int *", KERNEL.format(given="v", oldest=900, use="*out = 1;"), "clear"),
    "option": ("int", LAUNCH.format(given="input", test="out"), "clear"),
    "loose-guard": ("int", LAUNCH.format(given="gpu.major", test="out >= 7"), "clear"),
    "guard": ("int", LAUNCH.format(given="gpu.major", test="out >= 9"), "fails"),
}


def carriers():
    for line in (Path(__file__).parent / "Inputs/carriers.txt").read_text().splitlines():
        if not line.startswith("#"):
            yield [part.strip() for part in line.replace(" | | ", " |  | ").split(" | ")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nvcc", action="store_true")
    parser.add_argument("--host", action="store_true")
    parser.add_argument("--all", action="store_true", help="print every verdict")
    arguments = parser.parse_args()
    wrong = 0
    with tempfile.TemporaryDirectory() as folder:
        files = {}
        for index, (name, declarations, statements) in enumerate(carriers()):
            for use, (carried, code, _) in USES.items():
                is_device_only = re.search(r"__syncthreads|asm", statements)
                if ("<<<" in code) != arguments.host or (arguments.host and is_device_only):
                    continue
                text = HEAD.format(
                    space="" if arguments.host else "__device__",
                    type=carried,
                    declarations=declarations,
                    statements=statements,
                )
                Path(folder, f"{use}{index}.cu").write_text(text + code)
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
                is_wrong = report.verdict(file) == USES[use][2]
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
