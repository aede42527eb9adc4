"""Add unrelated code to generated sources. No verdict, `archs`, `needs` or finding may change.

The padding is appended, or is in a header that is included first or last.
"""

# ruff: noqa: E501

import argparse
import random
import sys
import tempfile
from pathlib import Path

from source_compare import Comparison, generated_runs
from source_kernels import add_family_option
from source_report import check

# Each is repeated with another number for @. Many share a name with something in the generated
# sources, and those with an instruction are never called.
PIECES = [
    "inline int pad@(int a, int b) { int c = a * @ + b; return c > 7 ? c - a : c + b * 3; }",
    "int host@(const int *v, int n) { int sum = 0; for (int i = 0; i < n; ++i) sum += v[i] % (@ + 1); return sum; }",
    "namespace pad@ns { inline void run(unsigned *v) { v[0] = @; } inline void launch(unsigned *v, int major) { if (major >= 9) run(v); } }",
    "struct Host@ { virtual ~Host@() {} virtual void go(unsigned *v) { v[0] = @; } void operator()(unsigned *v) { go(v); } };",
    "__device__ inline unsigned device@(unsigned *v) { return v[@] + threadIdx.x; }",
    "namespace plain@ { __device__ inline void f(unsigned *v) { v[@] = 1; } __global__ void k(unsigned *v) { f(v); } }",
    'namespace never@ { __device__ inline void f(unsigned *) { asm volatile("tcgen05.fence::after_thread_sync;"); } __device__ inline int blend(int) { __trap(); return 0; } }',
    'struct Never@ { __device__ void go(unsigned *) { asm volatile("wgmma.fence.sync.aligned;"); } __device__ void operator()(unsigned *v) { go(v); } __device__ unsigned *begin() { go(0); return 0; } __device__ ~Never@() { go(0); } };',
    "template <class T> struct Tile@ { __device__ T step(int i) { __shared__ T a[99999]; a[i] = 1; return a[@]; } __device__ operator int() { return step(0); } };",
    "namespace same@ { struct Work { __device__ void operator()(unsigned *v) const { v[@] = 1; } }; struct Cell { int v; }; constexpr int lanes = @; }",
    'template <class T> __global__ void uninstantiated@(T *v) { asm volatile("griddepcontrol.wait;"); v[0] = @; }',
]  # fmt: skip
HOST_LIBRARY = """#include <string>
#include <vector>
inline std::string names(const std::vector<int> &v) { return v.empty() ? "" : std::to_string(v[0]); }
"""
# A line that the include replaces, so that places stay as they were.
FIRST_LINE = "// The first line.\n"


def pad(path, rng):
    """Rewrites the source, and says how."""
    pieces = rng.sample(PIECES, rng.randint(1, 4))
    count = rng.choice([1, 10, 70, 300])
    padding = "".join(rng.choice(pieces).replace("@", str(n)) + "\n" for n in range(count))
    padding += HOST_LIBRARY if rng.random() < 0.2 else ""
    header = path.with_name(f"{path.stem}_more.h")
    include, text = f'#include "{header.name}"\n', path.read_text()
    ways = {
        "appended": text + padding,
        "included last": text + include,
        "included first": text.replace(FIRST_LINE, include),
    }
    way = rng.choice(list(ways))
    header.write_text(padding)
    path.write_text(ways[way])
    return "\n".join(
        [text, f"// {way}, {count} of:", *pieces, HOST_LIBRARY * (HOST_LIBRARY in padding)]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=40, help="how many sources to generate")
    add_family_option(parser)
    arguments = parser.parse_args()

    comparison, shown = Comparison(), {}
    with tempfile.TemporaryDirectory() as scratch:
        folder, rng = Path(scratch), random.Random(arguments.seed)
        for sources, options in generated_runs(folder, rng, arguments.count, arguments.families):
            paths = [folder / source for source in sources]
            for path in paths:
                path.write_text(FIRST_LINE + path.read_text())
            plain = check([*sources, *options], folder)
            shown.update((path.stem, pad(path, rng)) for path in paths)
            reports = {"plain": plain, "padded": check([*sources, *options], folder)}
            comparison.add(reports, options, lambda path: shown[path.stem.split("_")[0]])
    return comparison.finish()


if __name__ == "__main__":
    sys.exit(main())
