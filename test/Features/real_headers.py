"""Hold the stand-in headers against a real toolkit's. Clang reads the one, and nvcc the other."""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools/tables"))

import intrinsics  # noqa: E402
from toolkits import HEADERS, Toolkit  # noqa: E402

# Each stand-in, and the real headers that it stands for. Those that a toolkit lacks are left out.
DEVICE_API = {
    "cuda_fp8.h": "cuda_fp8.h cuda_bf16.h",
    "mma.h": "mma.h",
    "standin/cccl/iterators.h": "cuda/iterator",
    "cuda.h": "cuda.h cudaTypedefs.h",
    "cooperative_groups.h": "cooperative_groups.h cooperative_groups/reduce.h "
    "cooperative_groups/scan.h cooperative_groups/memcpy_async.h",
    "cuda_pipeline.h": "cuda_pipeline.h",
    "cuda_awbarrier_primitives.h": "cuda_awbarrier_primitives.h",
    "standin/cccl/annotated_ptr.h": "cuda/barrier cuda/pipeline cuda/latch cuda/semaphore "
    "cuda/atomic cuda/annotated_ptr cuda/discard_memory cuda/std/barrier cuda/std/functional "
    "cuda/functional cuda/cmath cuda/bit cuda/stream_ref cuda/std/tuple cuda/std/limits",
}
LIBRARIES = {
    "standin/cccl/cub.h": "cub/cub.cuh cub/block/*.cuh",
    "standin/cccl/thrust.h": "thrust/*.h thrust/iterator/*.h",
}
# What the stand-ins declare of the C and C++ libraries is not the toolkit's.
HOST_LIBRARY = ["standin/c/stdio.h", "standin/c/math.h", "standin/std/streams.h"]
CLANG = ["clang-22", "-std=c++17", "-w", "-nostdinc", "-xc++", "-"]
ITEMS = ["char", "short", "int", "double", "int4"]
KEYS = ["unsigned char", "short", "float", "long long"]


def includes(names):
    return "".join(f"#if __has_include(<{name}>)\n#include <{name}>\n#endif\n" for name in names)


def real_includes(toolkit, groups):
    names = []
    for pattern in " ".join(groups.values()).split():
        for folder in toolkit.include_folders:
            names += sorted(path.relative_to(folder).as_posix() for path in folder.glob(pattern))
    # These need another backend, or are not to be included.
    return includes(
        name
        for name in names
        if not re.search("async|future|event|per_device", name) or "groups" in name
    )


def clang_text(toolkit, source):
    """A source, preprocessed against the stand-ins."""
    macros = [f"-D__CUARCH_MAJOR={toolkit.version[0]}", f"-D__CUARCH_MINOR={toolkit.version[1]}"]
    macros += [f"-D__{word}__=" for word in ("host", "device", "global", "shared")]
    return subprocess.check_output(
        [*CLANG, "-E", "-P", f"-I{HEADERS}", *macros], input=source, text=True
    )


def clang(toolkit, source, *options):
    text = clang_text(toolkit, source).replace("<<<1, 1>>>", "")
    # A program cannot read an annotation, so the bound becomes a member.
    bound = r'__attribute__\(\(annotate\("at-most" *,([^{]*)\)\)\)\s*(\w+[^{()]*\{)'
    text = re.sub(bound, r"\2 public: static constexpr size_t __at_most = (\1);", text)
    return subprocess.check_output([*CLANG, *options], input=text, text=True)


def nvcc(toolkit, target, source):
    """The PTX, or else the errors."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.cu").write_text(source)
        command = [f"{toolkit.root}/bin/nvcc", "-std=c++17", "-w", "-ptx", "a.cu"]
        command += [f"-gencode=arch=compute_{target},code=compute_{target}"]
        command += ["-Xcudafe", "--error_limit=10000"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        return ("", done.stderr) if done.returncode else (Path(folder, "a.ptx").read_text(), "")


def unmarked_names(toolkit, stand_ins):
    """What the stand-ins declare in a namespace with no row, and so vouch for."""
    dump = clang(
        toolkit,
        includes(stand_ins),
        "-fsyntax-only",
        "-Xclang",
        "-ast-dump",
        "-fno-color-diagnostics",
    )
    names, marked, scopes = set(), set(), []
    for indent, kind, rest in re.findall(r"^([|` ]*)-(\w+Decl|AnnotateAttr) (.*)", dump, re.M):
        scopes = [scope for scope in scopes if scope[0] < len(indent)]
        path = [name for _, _, name in scopes if name]
        if kind == "AnnotateAttr":
            if "cuarch:" in rest:
                marked.add("::".join(dict.fromkeys(path)))
            continue
        words = re.sub(
            r"<.*>|\b(?:line|col):[\d:]+|\b0x\w+|\b(?:definition|external|nested)\b",
            "",
            rest.partition("'")[0],
        )
        name = (words.split() or [""])[-1]
        in_namespace = all(
            outer in ("NamespaceDecl", "LinkageSpecDecl", "EnumDecl") for _, outer, _ in scopes
        )
        is_scope = kind != "LinkageSpecDecl" and (
            kind != "EnumDecl" or re.search(r"\bclass\b", rest)
        )
        # A using-declaration cannot name a scoped enumerator.
        is_scoped = kind == "EnumConstantDecl" and scopes[-1][2]
        if (
            in_namespace
            and not is_scoped
            and "implicit" not in rest
            and not re.search("Namespace|Link|Using[DS]|Special|Guide|Assert", kind)
        ):
            names.add("::".join([*path, name.rpartition("::")[2]]))
        scopes.append((len(indent), kind, name if is_scope else ""))
    private = r"__cuarch|::__(?!float_to)|^std::|<|operator|(^|::)$|\W\W\W|[^\w:]"
    return {
        name
        for name in names
        if not re.search(private, name)
        and not any(f"{name}::".startswith(f"{m}::") for m in marked)
    }


def check_names(toolkit, groups, others=()):
    """Every name that is vouched for exists on the oldest target that takes these headers."""
    names = unmarked_names(toolkit, ["cuda_runtime.h", *HOST_LIBRARY, *groups])
    names = sorted(names - unmarked_names(toolkit, [*HOST_LIBRARY, *others]))
    uses = "".join(
        f'#ifndef {name.partition(":")[0]}\n#line {index + 1} "uses"\n'
        f"namespace use{index} {{ using ::{name}; }}\n#endif\n"
        for index, name in enumerate(names)
    )
    target = next(target for target in toolkit.targets if int(target.rstrip("af")) >= 70)
    _, errors = nvcc(toolkit, target, real_includes(toolkit, groups) + uses)
    lines = re.findall(r"^uses\((\d+)\): error", errors, re.M)
    if errors and not lines:
        raise SystemExit(errors[:2000])
    return len(names), [f"{names[int(line) - 1]} does not exist" for line in dict.fromkeys(lines)]


def storage_types(rng):
    """One instance of each type that may live in shared memory."""
    item, key, other = rng.choice(ITEMS), rng.choice(KEYS), rng.choice([*ITEMS, "cub::NullType"])
    warps = rng.choice([32, 64, 96, 128, 256, 384, 1024])
    threads = rng.choice([warps, warps, 7, 16, 24, 100, 250])
    items, lanes, bits = (
        rng.choice([1, 3, 4, 8, 11, 16, 24]),
        rng.choice([2, 8, 32]),
        rng.randint(1, 6),
    )

    def one_of(prefix, names):
        return f"cub::{prefix}_{rng.choice(names.split())}"

    moves = "DIRECT STRIPED VECTORIZE TRANSPOSE"
    block_moves = f"{moves} WARP_TRANSPOSE WARP_TRANSPOSE_TIMESLICED"
    scan = one_of("BLOCK_SCAN", "RAKING RAKING_MEMOIZE WARP_SCANS")
    reduce = one_of("BLOCK_REDUCE", "RAKING RAKING_COMMUTATIVE_ONLY WARP_REDUCTIONS")
    banks = f"cudaSharedMemBankSize{rng.choice(['Four', 'Eight'])}Byte"
    primitives = [
        f"BlockReduce<{item}, {threads}, {reduce}>",
        f"BlockReduce<{item}, 16, {reduce}, 4, 2>",
        f"BlockScan<{item}, {threads}, {scan}>",
        f"BlockLoad<{item}, {warps}, {items}, {one_of('BLOCK_LOAD', block_moves)}>",
        f"BlockStore<{item}, {warps}, {items}, {one_of('BLOCK_STORE', block_moves)}>",
        f"BlockExchange<{item}, {threads}, {items}, {rng.choice(['true', 'false'])}>",
        f"BlockRadixSort<{key}, {warps}, {items}, {other}, {bits}, true, {scan}, {banks}>",
        f"BlockRadixRank<{threads}, {bits}, false>",
        f"BlockRadixRankMatch<{warps}, {bits}, false>",
        f"BlockMergeSort<{item}, 128, {items}, {other}>",
        f"BlockHistogram<unsigned char, {warps}, {items}, {rng.choice([16, 256, 4096])}, "
        f"{one_of('BLOCK_HISTO', 'SORT ATOMIC')}>",
        f"BlockDiscontinuity<{item}, {threads}>",
        f"BlockAdjacentDifference<{item}, {threads}>",
        f"BlockShuffle<{item}, {threads}>",
        f"BlockRakingLayout<{item}, {threads}>",
        f"WarpReduce<{item}, {rng.choice([lanes, 7, 24])}>",
        f"WarpScan<{item}, {rng.choice([lanes, 7, 24])}>",
        f"WarpExchange<{item}, {items}, {lanes}>",
        f"WarpLoad<{item}, {items}, {one_of('WARP_LOAD', moves)}, {lanes}>",
        f"WarpStore<{item}, {items}, {one_of('WARP_STORE', moves)}, {lanes}>",
        f"WarpMergeSort<{item}, {items}, {lanes}, {other}>",
    ]
    scope = f"cuda::thread_scope_{rng.choice(['block', 'device', 'system'])}"
    return [f"cub::{primitive}::TempStorage" for primitive in primitives] + [
        f"cub::KeyValuePair<{key}, {item}>",
        f"cuda::barrier<{scope}>",
        f"cuda::latch<{scope}>",
        f"cuda::counting_semaphore<{scope}>",
        f"cuda::binary_semaphore<{scope}>",
        f"cuda::pipeline_shared_state<{scope}, {bits}>",
        f"cuda::atomic<{key}, {scope}>",
        f"cuda::std::tuple<{key}, {item}, char>",
        f"cuda::std::array<{item}, {items}>",
        f"cuda::std::complex<{rng.choice(['float', 'double'])}>",
        f"cuda::std::pair<{key}, {item}>",
        f"cuda::annotated_ptr<{item}, cuda::access_property>",
        f"cuda::pipeline<{scope}>",
        f"curandState{rng.choice(['XORWOW', 'MRG32k3a', 'Philox4_32_10', 'Sobol32', 'Sobol64'])}",
        f"__nv_fp8{rng.choice(['', 'x2', 'x4'])}_e4m3",
        f"cooperative_groups::{rng.choice(['thread_block', 'coalesced_group', 'grid_group'])}",
        f"cooperative_groups::block_tile_memory<{rng.choice([64, 256, 1024])}>",
    ]


def check_sizes(toolkit, rng, count):
    """The real size lies between the stand-in's and the bound that it is marked with."""
    types = sorted({each for _ in range(count) for each in storage_types(rng)})
    if not (toolkit.include_folders[0] / "curand_kernel.h").exists():
        types = [each for each in types if "curand" not in each]
    real = includes(["cub/cub.cuh", "cub/block/block_shuffle.cuh", "cooperative_groups.h"])
    real += includes(["cuda/pipeline", "cuda/latch", "cuda/semaphore", "cuda/annotated_ptr"])
    real += includes(["curand_kernel.h", "cuda_fp8.h"])
    real += includes(["cuda/std/array", "cuda/std/complex", "cuda/std/tuple"])
    real += f"__device__ unsigned sizes[] = {{{', '.join(f'sizeof({each})' for each in types)}}};\n"
    ptx, errors = nvcc(toolkit, "80", real)
    if errors:
        raise SystemExit(errors[:2000])
    raw = [int(byte) for byte in re.search(r"sizes\[\d+\] = \{(.*)\}", ptx)[1].split(",")]
    sizes = [int.from_bytes(bytes(raw[at : at + 4]), "little") for at in range(0, len(raw), 4)]

    source = includes(
        ["standin/cccl/cub.h", "standin/cccl/annotated_ptr.h", "cooperative_groups.h"]
    )
    source += includes(["curand_kernel.h", "cuda_fp8.h"])
    source += "template <class T, size_t bound = T::__at_most>\n"
    source += "constexpr size_t most(int) { return bound; }\n"
    source += "template <class T> constexpr size_t most(...) { return sizeof(T); }\n"
    source += f"unsigned bounds[] = {{{''.join(f'sizeof({t}), most<{t}>(0), ' for t in types)}}};"
    numbers = re.findall(
        r"i32 (\d+)",
        re.search("@bounds = .*", clang(toolkit, source, "-S", "-emit-llvm", "-o-"))[0],
    )
    bounds = zip(map(int, numbers[::2]), map(int, numbers[1::2]))
    wrong = [
        f"{each} takes {size} bytes, and the stand-in says {least} to {most}"
        for each, size, (least, most) in zip(types, sizes, bounds)
        if not least <= size <= most
    ]
    return len(types), wrong


def check_wrappers(toolkit, rng, count):
    """nvcc compiles a call of each plain overload in cuda::ptx, and the table must agree."""
    stand_in = clang_text(toolkit, "#include <standin/cccl/ptx.h>\n")
    plain = r'<class = void> __attribute__\(\(annotate\("cuarch:" "([^"]*)"\)\)\) (\S+) (.*);'
    calls = {
        row: "using namespace cuda::ptx; " + intrinsics.call_of(result, signature)
        for row, result, signature in re.findall(plain, stand_in)
    }
    compared, wrong = 0, []
    for target in rng.sample(toolkit.targets, count):
        failures = intrinsics.ask(toolkit, target, calls)
        command = ["cuarch-features", "intrinsic", toolkit.name, target]
        answers = subprocess.check_output(command, input="\n".join(calls), text=True)
        for row, answer in zip(calls, re.findall(r" on \w+: (\w+)", answers)):
            compared += 1
            if answer != "unknown" and (answer == "available") == (row in failures):
                wrong.append(
                    f"{row} on {target}: the table says {answer}, nvcc {failures.get(row)}"
                )
    return compared, wrong


def check_markers(toolkit):
    """A function that the real headers refuse on some target has a row, or no stand-in."""
    restricted = {
        name
        for folder in toolkit.include_folders
        for path in folder.glob("cuda/**/*")
        if path.is_file()
        for name in re.findall(
            r"__cuda_ptx_(\w+?)_is_\w*supported", path.read_text(errors="replace")
        )
    }
    vouched = unmarked_names(toolkit, ["standin/cccl/annotated_ptr.h", "standin/cccl/ptx.h"])
    return len(restricted), [
        f"{name} has no row"
        for name in vouched
        if name.startswith("cuda::") and name.rpartition("::")[2] in restricted
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "check", choices=["device-api", "libraries", "sizes", "wrappers", "markers"]
    )
    parser.add_argument("--toolkit", type=Path, help="default: that of the nvcc on PATH")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=2, help="instances of each type, or targets")
    arguments = parser.parse_args()
    toolkit = Toolkit.at(arguments.toolkit) if arguments.toolkit else Toolkit.on_path()
    rng = random.Random(arguments.seed)
    checks = {
        "device-api": lambda: check_names(toolkit, DEVICE_API),
        "libraries": lambda: check_names(toolkit, LIBRARIES, DEVICE_API),
        "sizes": lambda: check_sizes(toolkit, rng, arguments.count),
        "markers": lambda: check_markers(toolkit),
        "wrappers": lambda: check_wrappers(toolkit, rng, arguments.count),
    }
    compared, wrong = checks[arguments.check]()
    print(*wrong, f"CUDA {toolkit.name}: {compared} compared, {len(wrong)} wrong", sep="\n")
    return bool(wrong) or not compared


if __name__ == "__main__":
    sys.exit(main())
