"""Check generated projects of one size and of ten times that, and print the ratio of CPU times."""

import argparse
import json
import os
import pathlib
import shutil
import subprocess
import tempfile

from timing import seconds

ARCHS = ["75", "80", "86", "87", "89", "90", "100", "103", "120", "121"]
KERNEL = """\
__global__ void scale{0}(float* v, int n) {{
#if __CUDA_ARCH__ >= 800
  n = __reduce_add_sync(~0u, n);
#endif
  for (int i = threadIdx.x; i < n; i += blockDim.x) v[i] *= {0};
}}
void launch{0}(float* v, int n) {{ scale{0}<<<1, 256>>>(v, n); }}
"""


def kernels(count):
    return {f"k{i}.cu": KERNEL.format(i) for i in range(count)}


def cmake(body, archs=("80", "90")):
    """The list has no PTX, so that every project has a finding and a fix to search for."""
    entries = " ".join(f"{arch}-real" for arch in archs)
    head = f"cmake_minimum_required(VERSION 3.25)\nset(CMAKE_CUDA_ARCHITECTURES {entries})\n"
    return {"CMakeLists.txt": f"{head}project(p CUDA)\n{body}"}


def repeated(line, count):
    return "".join(line.format(i) + "\n" for i in range(count))


def files(count):
    return kernels(count) | cmake(f"add_library(all {' '.join(kernels(count))})\n")


def architectures(count):
    return kernels(20) | cmake(f"add_library(all {' '.join(kernels(20))})\n", ARCHS[:count])


def cmake_targets(count):
    return kernels(1) | cmake(repeated("add_library(t{0} k0.cu)", count))


def cmake_folders(count):
    folders = {f"d{i}/CMakeLists.txt": f"add_library(t{i} ../k0.cu)\n" for i in range(count)}
    return kernels(1) | folders | cmake(repeated("add_subdirectory(d{0})", count))


def make_targets(count):
    rules = repeated("all: t{0}\nt{0}: k0.cu\n\tnvcc $(FLAGS) $< -o $@", count)
    return kernels(1) | {"Makefile": f"FLAGS = -gencode arch=compute_80,code=sm_80\n{rules}"}


def python_targets(count):
    script = f"""\
from setuptools import setup
from torch.utils.cpp_extension import CUDAExtension
flags = {{"nvcc": ["-gencode", "arch=compute_80,code=sm_80"]}}
names = [f"t{{i}}" for i in range({count})]
setup(ext_modules=[CUDAExtension(name, ["k0.cu"], extra_compile_args=flags) for name in names])
"""
    return kernels(1) | {"setup.py": script}


def database_entries(count):
    command = "nvcc -gencode arch=compute_80,code=sm_80 -c k0.cu -o t{}.o"
    entries = [
        {"directory": ".", "file": "k0.cu", "command": command.format(i)} for i in range(count)
    ]
    return kernels(1) | {"compile_commands.json": json.dumps(entries, indent=1)}


def builds(count):
    project = cmake("add_library(t ../k0.cu)\n")["CMakeLists.txt"]
    return kernels(1) | {f"d{i}/CMakeLists.txt": project for i in range(count)}


SMALL_SIZES = {
    files: 20,
    architectures: 1,
    cmake_targets: 200,
    cmake_folders: 200,
    make_targets: 200,
    python_targets: 10,
    database_entries: 200,
    builds: 200,
}


def require_full_check(command, **options):
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, **options).stdout)
    if report["unresolved"] or not report["findings"]:
        name = options["cwd"].name
        raise SystemExit(f"{name} was not checked in full: {report['unresolved'][:1]}")


def measure(cuarch, folder, project, runs):
    """The least time of a cold run, and of the run after it."""
    for name, text in project.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    command = [cuarch, "check", "--cuda", "13.0", "--format", "json"]
    options = {"cwd": folder, "env": os.environ | {"XDG_CACHE_HOME": str(folder / ".cache")}}
    times = []
    for _ in range(runs):
        shutil.rmtree(folder / ".cache", ignore_errors=True)
        times.append([seconds(command, succeeds=(0, 1), **options) for _ in ("cold", "again")])
    require_full_check(command, **options)
    return [min(each) for each in zip(*times, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuarch", default=shutil.which("cuarch"), type=os.path.abspath)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--keep", type=pathlib.Path, help="leave the projects in this folder")
    parser.add_argument("only", nargs="*", help="of " + ", ".join(f.__name__ for f in SMALL_SIZES))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        top = (args.keep or pathlib.Path(scratch)).resolve()
        for generate, size in SMALL_SIZES.items():
            name = generate.__name__
            if args.only and name not in args.only:
                continue
            small, large = (
                measure(args.cuarch, top / f"{name}{count}", generate(count), args.runs)
                for count in (size, size * 10)
            )
            figures = [
                f"{state} {one * 1000:.0f} to {ten * 1000:.0f} ms, {ten / one:.1f} times"
                for state, one, ten in zip(("cold", "again"), small, large, strict=True)
            ]
            print(
                f"{size} to {size * 10} {name.replace('_', ' ')}:", "; ".join(figures), flush=True
            )


if __name__ == "__main__":
    main()
