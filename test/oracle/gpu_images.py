"""Which image the driver picks, and which PTX it compiles."""

import re
import sys
from pathlib import Path

from gpu_machine import in_parallel

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools/tables"))

import forms  # noqa: E402
import ptx  # noqa: E402
from source_tables import verdicts  # noqa: E402
from toolkits import Toolkit, number  # noqa: E402

# The kernel says what it was compiled for.
KERNEL = """
__device__ int compiledFor() {
#if defined(__CUDA_ARCH_SPECIFIC__)
  return __CUDA_ARCH__ + 1;
#elif defined(__CUDA_ARCH_FAMILY_SPECIFIC__)
  return __CUDA_ARCH__ + 2;
#elif defined(__CUDA_ARCH__)
  return __CUDA_ARCH__;
#else
  return 0;
#endif
}
"""
MAIN = """
#include <cstdio>
__device__ int compiledFor();
__global__ void tell(int *out) { *out = compiledFor(); }
int main() {
  int *out, value = 0;
  cudaMalloc(&out, sizeof value);
  tell<<<1, 1>>>(out);
  if (cudaGetLastError() || cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost))
    return 1;
  const char *suffixes[] = {"", "a", "f"};
  std::printf("%d%s", value / 10, suffixes[value % 10]);
}
"""


def draw_images(machine, rng):
    """Flags for a few images, most of them near the GPU's own architecture."""
    targets = Toolkit.on_path().targets
    weights = [4 if number(target) == machine.arch else 1 for target in targets]
    older = [target for target in targets if number(target) <= machine.arch + 10]
    chosen = rng.choices(older, weights[: len(older)], k=rng.randrange(1, 5))
    images = {(target, rng.choice(["sm", "compute"])) for target in chosen}
    # nvcc refuses a plain and a family cubin of one number.
    images -= {(target[:-1], "sm") for target, _ in images if target.endswith("f")}
    return [f"-gencode=arch=compute_{t},code={kind}_{t}" for t, kind in sorted(images)]


def image_that_runs(machine, program):
    ran = machine.run(f"./{program}")
    if ran.returncode:
        return "no-image"
    without_jit = machine.run(f"./{program}", CUDA_DISABLE_PTX_JIT="1")
    return f"{'sm' if without_jit.stdout == ran.stdout else 'compute'}_{ran.stdout}"


def compare_images(machine, rng, count):
    source = machine.write("tell.cu", KERNEL + MAIN)

    def compare(numbered):
        program, flags = f"tell{numbered[0]}", numbered[1]
        machine.run("nvcc", *flags, source, "-o", program, check=True)
        row = machine.cuarch("inspect", "--all-kernels", program)["files"][0]
        picked = [kernel["image"] for kernels in row["kernels"].values() for kernel in kernels]
        return " ".join(flags), image_that_runs(machine, program), (picked or ["no-image"])[0]

    return in_parallel(compare, enumerate([draw_images(machine, rng) for _ in range(count)]))


def compare_links(machine, rng, count):
    """Relocatable code, where the two objects and their device link may each have another list."""
    sources = [machine.write("callee.cu", KERNEL), machine.write("caller.cu", MAIN)]

    def compare(numbered):
        program, lists = f"linked{numbered[0]}", numbered[1]
        objects = [f"{program}.{source}.o" for source in sources]
        for source, output, flags in zip(sources, objects, lists):
            machine.run("nvcc", "-dc", *flags, source, "-o", output, check=True)
        if machine.run("nvcc", *lists[2], *objects, "-o", program).returncode:
            return None
        (verdict,) = machine.cuarch("inspect", program)["files"][0]["gpus"].values()
        image = image_that_runs(machine, program)
        truth = {"sm": "native", "compute": "jit"}.get(image.split("_")[0], image)
        what = " | ".join(" ".join(flags) for flags in lists)
        return what, truth, "no-image" if verdict == "partial" else verdict

    def draw():
        shared = draw_images(machine, rng)
        return [shared if rng.random() < 0.6 else draw_images(machine, rng) for _ in range(3)]

    return filter(None, in_parallel(compare, enumerate([draw() for _ in range(count)])))


def compare_ptx(machine, rng, count):
    """The table comes from ptxas, which is not the driver's own compiler."""
    toolkit = Toolkit.on_path()
    patterns = list(forms.read_patterns().values())
    sample = sorted({rng.choice(rng.choice(patterns)) for _ in range(count)})
    # The table says nothing of a form that no target takes.
    errors = [ptx.ask(toolkit, target, sample) for target in toolkit.targets]
    valid = [form for form in sample if any(form not in found for found in errors)]
    own = [target for target in toolkit.targets if number(target) == machine.arch]
    for target in (toolkit.targets[0], *own):
        head = f".version {ptx.newest_isa(toolkit)}\n.target sm_{target}\n.address_size 64\n"
        head += f".visible .entry probe() {{\n{forms.DECLARATIONS}\nhere:\n"
        texts = [f"{head}{form}\nret; }}\n".encode() for form in valid]
        answers = verdicts("ptx", toolkit, target, valid)
        for form, loads, answer in zip(valid, in_parallel(machine.loads, texts), answers):
            if answer != "unknown":
                what = re.sub(r"\s+", " ", f"{form} for {target}")
                yield what, "available" if loads else "refused", answer
