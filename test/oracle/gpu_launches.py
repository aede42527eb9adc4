"""Which launches the GPU refuses."""

from gpu_machine import SHARED_OPT_IN, in_parallel

SHARED = """template <int> __global__ void k(char *v) {{ {static} extern __shared__ char more[]; \
more[threadIdx.x] = *v; __syncthreads(); *v = more[1] {use}; }} \
void run(char *v) {{ {opt_in} k<0><<<dim3({grid}), dim3({block}), {dynamic}>>>(v); }}
"""
HUNGRY = """
__global__ void BOUNDS smooth(float *out, const float *in, int step) {
  float kept[WIDTH], sum = out[threadIdx.x];
#pragma unroll
  for (int i = 0; i < WIDTH; ++i)
    out[i * step] = sum *= kept[i] = in[i * step + threadIdx.x] + sum;
  __syncthreads();
#pragma unroll
  for (int i = WIDTH; i-- > 0;)
    sum = sum * kept[i] + 1;
  out[threadIdx.x] = sum;
}
void run(char *v) { smooth<<<1, THREADS>>>((float *)v, (float *)v, 0); }
"""
MAIN = """
int main() {
  char *v;
  cudaMalloc(&v, 1 << 20);
  run(v);
  return cudaGetLastError() || cudaDeviceSynchronize();
}
"""


def compare(machine, numbered):
    index, (what, text) = numbered
    source, program = machine.write(f"launch{index}.cu", text + MAIN), f"launch{index}"
    command = ["nvcc", f"-arch=sm_{machine.arch}", source, "-o", program]
    machine.run(*command, check=True)
    truth = "fails" if machine.run(f"./{program}").returncode else "runs"
    status = machine.run("cuarch", "build", "--gpus", machine.gpu, source).returncode
    return what, truth, {0: "runs", 1: "fails"}.get(status, f"status {status}")


def draw_launch(machine, rng):
    """A launch that is at one of its limits, or just past it."""
    most = machine.attribute(SHARED_OPT_IN)
    static = rng.choice([0, 0, 1024, 40 << 10])
    past = rng.randrange(2)
    grid, block, dynamic, opt_in = "1", "32", 1024, None
    limit = rng.choice(["block", "grid", "default", "asked", "most"])
    if limit == "block":
        block = rng.choice([f"{1024 + past}", f"1, {1024 + past}", f"1, 1, {64 + past}"])
        block = rng.choice([block, f"32, {32 + past}"])
    elif limit == "grid":
        grid = rng.choice([f"1, {65535 + past}", f"1, 1, {65535 + past}"])
    elif limit == "default":
        dynamic = (48 << 10) - static + past
    elif limit == "asked":
        opt_in = rng.choice([4 << 10, 60 << 10])
        dynamic = opt_in + past
    else:
        opt_in = dynamic = most - static + past
    attribute = "cudaFuncAttributeMaxDynamicSharedMemorySize"
    text = SHARED.format(
        static=f"__shared__ char some[{static}]; some[threadIdx.x] = *v;" if static else "",
        use="+ some[1]" if static else "",
        opt_in=f"cudaFuncSetAttribute(k<0>, {attribute}, {opt_in});" if opt_in else "",
        grid=grid,
        block=block,
        dynamic=dynamic,
    )
    return f"grid {grid}, block {block}, {static} + {dynamic} bytes, opt-in {opt_in}", text


def compare_launches(machine, rng, count):
    drawn = sorted({draw_launch(machine, rng) for _ in range(count)})
    return in_parallel(lambda numbered: compare(machine, numbered), enumerate(drawn))


def compare_registers(machine, rng, count):
    def draw():
        width = rng.randrange(40, 230)
        # Near the most that so many registers allow.
        threads = min(1024, 65536 // (width + 16) // 32 * 32 + rng.choice([-64, -32, 0, 1, 32]))
        bounds = rng.choice(["", "", "", f"__launch_bounds__({threads - rng.randrange(2)})"])
        macros = f"#define WIDTH {width}\n#define THREADS {threads}\n#define BOUNDS {bounds}\n"
        return f"{width} values, {threads} threads {bounds}", macros + HUNGRY

    drawn = sorted({draw() for _ in range(count)})
    return in_parallel(lambda numbered: compare(machine, numbered), enumerate(drawn))
