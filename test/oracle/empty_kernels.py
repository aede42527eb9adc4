"""Compare `empty-kernel`, which reads sources, with the cubins that nvcc builds from them.

With no source, it generates some, and launches each kernel on every GPU so that the two must agree.
A given source is compiled with the flags after `--`. Its host may turn a GPU away, so a kernel that
only its cubin shows to be empty is listed, and is no disagreement.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ARCHS = [75, 80, 90, 120]
GUARDS = [
    "__CUDA_ARCH__ >= 800",
    "defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900",
    "__CUDA_ARCH__ < 900",
    "__CUDA_ARCH__ == 800",
    "!defined(__CUDA_ARCH__) || (__CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 1200)",
    "__CUDA_ARCH__ >= 750",
]
WORK = ["v[threadIdx.x] += n;", "atomicAdd(v, 1.f);", "for (int i = 0; i < n; ++i) v[i] = 0;"]
OTHERWISE = ["", "__trap();", "assert(false);", 'printf("unsupported"); __trap();', "v[0] = 0;"]
BEFORE = ["", "", "if (threadIdx.x >= n) return;", "float first = v[0];"]
SHAPES = [
    "__global__ void NAME(float *v, int n) {\nBODY\n}",
    "template <int = 0> __global__ void NAME(float *v, int n) {\nBODY\n}",
    "static __device__ void NAME_part(float *v, int n) {\nBODY\n}\n"
    "static __global__ void NAME(float *v, int n) { NAME_part(v, n); }",
    "template <class T> struct NAME_op { __device__ void operator()(T *v, int n) {\nBODY\n} };\n"
    "__global__ void NAME(float *v, int n) { NAME_op<float>()(v, n); }",
]


def generate(generator, kernels):
    pick = generator.choice
    parts = ["#include <cassert>", "#include <cstdio>"]
    for number in range(kernels):
        body = f"{pick(BEFORE)}\n#if {pick(GUARDS)}\n{pick(WORK)}\n#else\n{pick(OTHERWISE)}\n#endif"
        parts.append(pick(SHAPES).replace("NAME", f"k{number}").replace("BODY", body))
        parts.append(f"void run{number}(float *v) {{ k{number}<<<1, 32>>>(v, 8); }}")
    return "\n".join(parts) + "\n"


def report(cuarch, command, *arguments):
    done = subprocess.run(
        [cuarch, command, "--format=json", *arguments], capture_output=True, text=True, check=False
    )
    return json.loads(done.stdout)


def bare(name):
    """Return "k" of "void ns::k<0>(float*)"."""
    return (
        re.split(r"[<(]", name.replace("(anonymous namespace)", ""))[0].split()[-1].split(":")[-1]
    )


def compare(args, source, flags, folder):
    """Yield for each kernel and architecture: the outcome, both names, and whether it is empty.

    The rule agrees with the cubin, gives a false warning, is silent, or leaves the source open.
    """
    flags = [*flags, *(f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in args.archs)]
    built = folder / "k.fatbin"
    subprocess.run([args.nvcc, "-w", "-fatbin", *flags, source, "-o", built], check=True)
    gpus = ",".join(f"sm_{arch}" for arch in args.archs)
    row = report(args.cuarch, "inspect", "--all-kernels", "--gpus", gpus, built)["files"][0]
    checked = report(args.cuarch, "check", "--gpus", gpus, source, "--", *flags)
    warned = {
        (bare(re.match(r"kernel (.*) (is empty|only traps)", finding["message"])[1]), f"sm_{arch}")
        for finding in checked["findings"]
        if finding["rule"] == "empty-kernel"
        for arch in finding["archs"]
    }
    for gpu, kernels in row["kernels"].items():
        idle = {bare(kernel["name"]) for kernel in kernels if kernel["work"] != "some"}
        compiled_out = {bare(kernel["name"]) for kernel in row["empty_kernels"].get(gpu, [])}
        for name in sorted({bare(kernel["name"]) for kernel in kernels}):
            if (name, gpu) in warned:
                yield "agrees" if name in idle else "false", name, gpu, True
            elif name in compiled_out:
                yield "open" if checked["unresolved"] else "silent", name, gpu, True
            else:
                yield "agrees", name, gpu, False


def main():
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path)
    parser.add_argument("--cuarch", default="cuarch")
    parser.add_argument("--nvcc", default="nvcc")
    parser.add_argument("--archs", nargs="+", default=ARCHS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=100, help="kernels to generate")
    args = parser.parse_args(sys.argv[1:split])

    results = []
    with tempfile.TemporaryDirectory() as name:
        generated = Path(name, "k.cu")
        generated.write_text(generate(random.Random(args.seed), args.count))
        for source in args.sources or [generated]:
            for result in compare(args, source, sys.argv[split + 1 :], Path(name)):
                results.append(result)
                if result[0] != "agrees":
                    print(f"{result[0]}: {result[1]} for {result[2]} in {source.name}")
    outcomes = [result[0] for result in results]
    empty = sum(result[3] for result in results)
    print(f"{outcomes.count('agrees')} of {len(outcomes)} agree; {empty} are empty")
    faults = {"false"} if args.sources else {"false", "silent"}
    return 0 if outcomes and not faults & set(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
