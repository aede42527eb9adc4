"""Asks nvcc about every row that the stand-in headers name."""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from ptx import run_ptxas
from toolkits import HEADERS, Refusal, Toolkit, number, rows
from wrappers import MARKER, unresolved

# A row, with when it fails ("written" or "emitted") and the message.
Failures = dict[str, tuple[str, str]]

PREAMBLE = """#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>
#include <cub/thread/thread_operators.cuh>
#include <cub/util_ptx.cuh>
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
#include <cuda/atomic>
#endif
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
#include <cuda/barrier>
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline_primitives.h>
#endif
#if __has_include(<cuda/ptx>)
#include <cuda/ptx>
#endif
__shared__ __align__(16) char SHARED[64];
__device__ char memory[1024];
template <class T> struct Bare { using Type = T; };
template <class T> struct Bare<T &> { using Type = T; };
template <class T> __device__ typename Bare<T>::Type &in() {
  return *reinterpret_cast<typename Bare<T>::Type *>(memory);
}
template <class T> __device__ void out(const T &value) { memcpy(memory, &value, sizeof value); }
#define WARP cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block())
#define BARRIER reinterpret_cast<cuda::barrier<cuda::thread_scope_block> &>(SHARED)
#define FRAGMENT(...) using namespace nvcuda::wmma; nvcuda::wmma::fragment<__VA_ARGS__> f; out(f);
"""


def call_of(result: str, signature: str) -> str:
    name, _, parameters = signature.removesuffix(")").partition("(")
    arguments = [f"in<{type_name}>()" for type_name in parameters.split(", ") if type_name]
    if not name.startswith("operator"):
        call = f"{name}({', '.join(arguments)})"
    else:
        symbol = name.removeprefix("operator")
        call = symbol.join(arguments if len(arguments) == 2 else ["", *arguments])
    return f"{call};" if result == "void" else f"out({call});"


def read_probes() -> dict[str, str]:
    """Code that uses each row."""
    # The libraries' stand-ins mark no rows, and include names that only index.txt resolves.
    libraries = ("cuarch/", "cublasLt", "cudnn")
    names = sorted(path.relative_to(HEADERS).as_posix() for path in HEADERS.rglob("*.h"))
    # It has a table of its own.
    names.remove("standin/cccl/ptx.h")
    includes = "".join(f"#include <{name}>\n" for name in names if not name.startswith(libraries))
    command = ["c++", "-E", "-P", "-w", "-nostdinc", f"-I{HEADERS}", "-xc++", "-"]
    command += ["-D__CUDACC_VER_MAJOR__=99", "-D__CUDACC_VER_MINOR__=0", "-includecuda_runtime.h"]
    text = subprocess.check_output(command, input=includes, text=True)
    lines = Path(__file__).with_name("intrinsic_probes.txt").read_text().splitlines()
    written = dict(line.split(" | ") for line in lines if not line.startswith("#"))
    probes = dict(written)
    for row, after in re.findall(r'annotate\("cuarch:" "([^"]*)"\)\)\)\s*(\w+ ?\*?)', text):
        if row.endswith(")"):
            probes[row] = call_of(after.strip(), row)
        elif row not in written:
            raise SystemExit(f"intrinsic_probes.txt has no line for '{row}'")
    return probes


def compile_to_ptx(toolkit: Toolkit, target: str, probes: dict[str, str]) -> tuple[str, Failures]:
    """The PTX, or else the rows that the front end refuses."""
    kernels = {row: code for row, code in probes.items() if code.startswith("__global__")}
    lines = [(row, code) for row, code in kernels.items()]
    lines.append(("", "__global__ void probe() {"))
    # The comments tell which row each instruction came from.
    marked = '{{ asm volatile("// row {}" ::: "memory"); {} }}'
    lines += [
        (row, marked.format(row.replace("%", ""), probes[row]))
        for row in probes
        if row not in kernels
    ]
    lines.append(("", "}"))
    with tempfile.TemporaryDirectory() as folder:
        source = PREAMBLE + "#line 1\n" + "\n".join(code for _, code in lines) + "\n"
        Path(folder, "probe.cu").write_text(source)
        command = [f"{toolkit.root}/bin/nvcc", "-ptx", "-w", "-std=c++17", "probe.cu"]
        command += [f"-gencode=arch=compute_{target},code=compute_{target}"]
        command += ["-Xcudafe", "--error_limit=10000", "--keep"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        # Newer toolkits have ptxas check the file, and fail after writing it.
        if (output := Path(folder, "probe.ptx")).exists():
            return output.read_text(), {}
    failures: Failures = {}
    # An error inside a header is followed by the line that instantiated it.
    for report in re.split(r"^(?=\S+\(\d+\): [eE]rror)", done.stderr, flags=re.M):
        message = re.search(r": [eE]rror: (.*)", report)
        if message and (line := re.search(r"probe\.cu\((\d+)\)|line (\d+) of probe", report)):
            row = lines[int(line[1] or line[2]) - 1][0]
            failures.setdefault(row, ("written", f"error: {message[1].rstrip(': ')}"))
    if not failures or "" in failures:
        raise SystemExit(f"nvcc {toolkit.name} failed for sm_{target}:\n{done.stderr[:2000]}")
    return "", failures


def ask(toolkit: Toolkit, target: str, probes: dict[str, str]) -> Failures:
    print(f"nvcc {toolkit.name}, sm_{target}", file=sys.stderr)
    failures: Failures = {}
    ptx = ""
    while not ptx:
        left = {row: code for row, code in probes.items() if row not in failures}
        ptx, refused = compile_to_ptx(toolkit, target, left)
        failures |= refused
    # The last function fails, which spares ptxas the compilation.
    errors = run_ptxas(toolkit, target, ptx + "\n.entry last() { stop; }\n").stderr
    lines = ptx.splitlines()
    for line, message in re.findall(r", line (\d+); error *: (.*)", errors):
        marks = [text.partition("// row ")[2] for text in lines[: int(line)] if "// row " in text]
        if marks and int(line) <= len(lines):
            message = message.replace(f"_{target}'", "_{target}'")
            failures.setdefault(marks[-1], ("emitted", f"ptxas error: {message}"))
    # ptxas would stop at the first of these, and name no line.
    for part in ptx.split("// row ")[1:]:
        if marker := MARKER.search(part):
            failures.setdefault(part.partition("\n")[0], ("emitted", unresolved(marker[0])))
    return failures


def ask_all(toolkit: Toolkit, probes: dict[str, str]) -> dict[int, Failures]:
    """The headers only compare the architecture's number with thresholds, so those between two
    targets that agree need not be asked."""
    targets = sorted({number(target) for target in toolkit.targets})
    answers = {target: ask(toolkit, str(target), probes) for target in (targets[0], targets[-1])}

    def fill(low: int, high: int) -> None:
        if answers[targets[low]] == answers[targets[high]]:
            answers.update({target: answers[targets[low]] for target in targets[low:high]})
        elif high - low > 1:
            middle = (low + high) // 2
            answers[targets[middle]] = ask(toolkit, str(targets[middle]), probes)
            fill(low, middle)
            fill(middle, high)

    fill(0, len(targets) - 1)
    return answers


def sections(toolkits: list[Toolkit], known: dict[str, list[str]]) -> dict[str, list[str]]:
    """The rows in `known` are not asked again."""
    wanted = read_probes()
    probes = {row: code for row, code in wanted.items() if row not in known}
    found: dict[str, list[Refusal]] = defaultdict(list)
    for toolkit in toolkits if probes else []:
        answers = ask_all(toolkit, probes)
        for row in probes:
            failing = [target for target in toolkit.targets if row in answers[number(target)]]
            # Older targets may fail in other words. The nearest miss explains best.
            by_stage = {answers[number(t)][row][0]: answers[number(t)][row][1] for t in failing}
            for stage, message in by_stage.items():
                targets = frozenset(t for t in failing if answers[number(t)][row][0] == stage)
                found[row].append(Refusal(toolkit, stage, message, targets))
    everywhere = sum(len(toolkit.targets) for toolkit in toolkits)
    for row, refusals in found.items():
        if sum(len(refusal.targets) for refusal in refusals) == everywhere:
            raise SystemExit(f"no toolkit takes '{row}': {refusals[-1].message}")
    return {row: known[row] if row in known else rows(found[row], toolkits) for row in wanted}
