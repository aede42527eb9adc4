"""Compare what cuarch reads of built kernels with ptxas and nvdisasm.

With --nvcc, it builds kernels whose work is known for each architecture of that compiler. With
built files, it checks rules/opcodes.yaml against each instruction that nvdisasm prints for them.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

OPCODES = Path(__file__).parents[2] / "rules/opcodes.yaml"
INDEX = "int i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= n) return;"
BODIES = {
    "none": ["", INDEX, "float unused = v[n] * 2;"],
    "traps": [
        "__trap();",
        "__brkpt();",
        "assert(0);",
        f"{INDEX} __trap();",
        f'{INDEX} printf("%d", i); assert(0); __brkpt();',
        'if (!threadIdx.x && !blockIdx.y) printf("%s %d", __FILE__, n); __trap();',
        "if (threadIdx.x / 32 < n || blockIdx.z > 2) assert(0);",
    ],
    "prints": ['printf("no");', 'if (threadIdx.x % 32 == 0) printf("%d", n);'],
    "some": [
        "*v = 0;",
        "atomicAdd(v, 1);",
        "__syncthreads();",
        "if (v[n] < 0) __trap();",
        f'{INDEX} v[i] = 1; printf("done");',
        "free(v);",
        "for (long start = clock64(); clock64() - start < n;) {}",
        "__shared__ float s[999]; s[threadIdx.x] = *v; __syncthreads(); *v = s[n];",
        "extern __shared__ float d[]; d[threadIdx.x] = *v; __syncthreads(); *v = d[n];",
    ],
}
BOUNDS = 96


def run(*command, folder=None):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def source():
    lines = ["#include <cassert>", "#include <cstdio>"]
    for work, bodies in BODIES.items():
        for number, body in enumerate(bodies):
            bounds = f"__launch_bounds__({BOUNDS})" if number == 0 else ""
            head = f'extern "C" __global__ void {bounds} {work}_{number}(float *v, int n)'
            lines.append(f"{head} {{ {body} }}")
    return "\n".join(lines)


def kernels_of(cuarch, path, arch):
    gpu = f"sm_{arch}"
    report = run(cuarch, "inspect", "--format=json", "--all-kernels", "--gpus", gpu, path).stdout
    return {each["name"]: each for each in json.loads(report)["files"][0]["kernels"][gpu]}


def expected_of(log):
    """Return each kernel as `ptxas -v` describes it, with the work that its name gives."""
    pattern = r"entry function '(\w+)'.*?Used (\d+) registers([^\n]*)"
    for name, registers, rest in re.findall(pattern, log, re.S):
        shared = re.search(r"(\d+) bytes smem", rest)
        yield {
            "name": name,
            "work": name.split("_")[0],
            "registers": int(registers),
            "shared": int(shared[1]) if shared else 0,
            "max_threads": BOUNDS if name.endswith("_0") else None,
        }


def build_and_compare(args, nvcc, folder):
    """Yield for each kernel of each image how cuarch disagrees, or nothing."""
    archs = re.findall(r"sm_(\d+)", run(nvcc, "--list-gpu-code").stdout)
    oldest = min(archs, key=int)
    (folder / "k.cu").write_text(source())
    run(nvcc, "-w", f"-arch=compute_{oldest}", "-ptx", "k.cu", folder=folder).check_returncode()
    for name, kernel in kernels_of(args.cuarch, folder / "k.ptx", oldest).items():
        yield "" if name.startswith(kernel["work"]) else f"{nvcc}: {kernel}"
    for arch in archs:
        built = run(nvcc, f"-arch=sm_{arch}", "-cubin", "-Xptxas=-v", "k.ptx", folder=folder)
        built.check_returncode()
        ours = kernels_of(args.cuarch, folder / "k.cubin", arch)
        for theirs in expected_of(built.stderr):
            read = ours[theirs["name"]]
            yield "" if theirs.items() <= read.items() else f"{nvcc}: {read}, and not {theirs}"


def listed_opcodes():
    """Return for each encoding its architectures, its shift, and the mnemonics of each opcode."""
    for row in OPCODES.read_text().split("\nptx:")[0].split("- archs: ")[1:]:
        first, last = json.loads(row.splitlines()[0])
        names = {}
        for mnemonic, codes in re.findall(r"([A-Z][A-Z0-9]*): \[(.*?)\]", row):
            for code in re.findall(r"\w+", codes):
                names.setdefault(int(code, 16), set()).add(mnemonic)
        yield range(first, last + 1), int(re.search(r"shift: (\d+)", row)[1]), names


def disassemble_and_compare(args, path, folder):
    """Yield the same for each listed opcode of each architecture in the file."""
    run(args.cuobjdump, "-xelf", "all", path.resolve(), folder=folder)
    seen = set()
    encodings = list(listed_opcodes())
    for cubin in sorted(folder.glob("*.cubin"), key=lambda file: file.stat().st_size)[: args.most]:
        arch = int(re.search(r"sm_(\d+)", cubin.name)[1])
        listing = run(args.nvdisasm, "-c", "-hex", cubin).stdout
        pattern = r"/\*[0-9a-f]{4,}\*/\s+\{?\s*(?:@\S+ )?([A-Z0-9_]+)[^\n]*?/\* (0x[0-9a-f]{16})"
        for archs, shift, names in encodings:
            for mnemonic, word in re.findall(pattern, listing) if arch in archs else []:
                code = int(word, 16) >> shift & 0xFFF
                if code in names:
                    seen.add((arch, code, mnemonic, mnemonic in names[code]))
    for arch, code, mnemonic, agrees in sorted(seen):
        yield "" if agrees else f"{path}: {code:03x} is {mnemonic} on sm_{arch}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--cuarch", default="cuarch")
    parser.add_argument("--cuobjdump", default="cuobjdump")
    parser.add_argument("--nvdisasm", default="nvdisasm")
    parser.add_argument("--nvcc", action="append", default=[])
    parser.add_argument("--most", type=int, default=200, help="cubins of each file, smallest first")
    args = parser.parse_args()

    results = []
    for compare, inputs in ((build_and_compare, args.nvcc), (disassemble_and_compare, args.paths)):
        for each in inputs:
            with tempfile.TemporaryDirectory() as folder:
                results += compare(args, each, Path(folder))
    agreed = results.count("")
    print(*filter(None, results), f"{agreed} of {len(results)} agree", sep="\n")
    return 0 if results and agreed == len(results) else 1


if __name__ == "__main__":
    sys.exit(main())
