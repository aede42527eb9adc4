"""Which sizes cuBLAS, cuBLASLt and torch refuse."""

import sys

HEAD = """#include <cublasLt.h>
#include <cublas_v2.h>
#include <cstdio>
cublasHandle_t blas; cublasLtHandle_t lt; void *a, *b, *c, *room; long zero;
"""
MAIN = """int main() {{
  for (void **buffer : {{&a, &b, &c, &room}}) cudaMalloc(buffer, 32 << 20);
  cublasCreate(&blas); cublasLtCreate(&lt);
  for (auto call : {{{calls}}}) {{
    const int status = call();
    std::printf("%d\\n", status ? status : cudaDeviceSynchronize() ? -1 : 0);
  }}
}}
"""
# Input, output, scale and compute.
TYPES = {
    "int8": ("CUDA_R_8I", "CUDA_R_32I", "CUDA_R_32I", "CUBLAS_COMPUTE_32I"),
    "int8 to fp32": ("CUDA_R_8I", "CUDA_R_32F", "CUDA_R_32F", "CUBLAS_COMPUTE_32F"),
    "fp8": ("CUDA_R_8F_E4M3", "CUDA_R_16BF", "CUDA_R_32F", "CUBLAS_COMPUTE_32F"),
    "fp16": ("CUDA_R_16F", "CUDA_R_16F", "CUDA_R_32F", "CUBLAS_COMPUTE_32F"),
}


def draw_gemm(rng):
    """A product of which one size is off, by one step of some alignment."""
    kind = rng.choice(["int8", "int8", "int8 to fp32", "fp8", "fp8", "fp16"])
    lt = kind == "fp8" or rng.random() < 0.5
    layout = rng.choice(["TN", "TN", "NN", "NT", "TT"])
    sizes = {"m": 256, "n": 256, "k": 256, "lda": 512, "ldb": 512, "ldc": 512}
    sizes[rng.choice(list(sizes))] += rng.choice([0, 1, 2, 4, 8])
    return kind, lt, layout, tuple(sizes.items())


def gemm_call(kind, lt, layout, sizes):
    data, result, scale, compute = TYPES[kind]
    m, n, k, lda, ldb, ldc = (value for _, value in sizes)
    ops = [f"CUBLAS_OP_{letter}" for letter in layout]
    if not lt:
        operands = f"a, {data}, {lda}, b, {data}, {ldb}, &zero, c, {result}, {ldc}"
        return (
            f"{'int' if '32I' in scale else 'float'} one = 1; return cublasGemmEx(blas, {ops[0]}, "
            f"{ops[1]}, {m}, {n}, {k}, &one, {operands}, {compute}, CUBLAS_GEMM_DEFAULT);"
        )
    shapes = [(m, k) if layout[0] == "N" else (k, m), (k, n) if layout[1] == "N" else (n, k)]
    text = f"{'int' if '32I' in scale else 'float'} one = 1; cublasLtMatmulDesc_t op; "
    text += f"cublasLtMatrixLayout_t A, B, C; cublasLtMatmulDescCreate(&op, {compute}, {scale}); "
    for name, op, (rows, columns), ld in zip("AB", ops, shapes, (lda, ldb)):
        text += f"cublasOperation_t op{name} = {op}; cublasLtMatmulDescSetAttribute(op, "
        text += f"CUBLASLT_MATMUL_DESC_TRANS{name}, &op{name}, sizeof op{name}); "
        text += f"cublasLtMatrixLayoutCreate(&{name}, {data}, {rows}, {columns}, {ld}); "
    text += f"cublasLtMatrixLayoutCreate(&C, {result}, {m}, {n}, {ldc}); "
    operands = "a, A, b, B, &zero, c, C, c, C"
    return f"{text}return cublasLtMatmul(lt, op, &one, {operands}, nullptr, room, 32 << 20, 0);"


def judged(machine, source, first_line, subjects, refusals):
    """Each subject is on a line of its own, so that a finding's line names it."""
    errors = machine.lines_with_errors(source)
    for line, (what, refused) in enumerate(zip(subjects, refusals, strict=True), first_line):
        yield what, "refused" if refused else "taken", "refused" if line in errors else "taken"


def compare_cublas(machine, rng, count):
    drawn = sorted({draw_gemm(rng) for _ in range(count)})
    text = "".join(f"int gemm{i}() {{ {gemm_call(*gemm)} }}\n" for i, gemm in enumerate(drawn))
    main = MAIN.format(calls=", ".join(f"gemm{i}" for i in range(len(drawn))))
    source = machine.write("gemms.cu", HEAD + text + main)
    machine.run("nvcc", source, "-lcublas", "-lcublasLt", "-o", "gemms", check=True)
    statuses = machine.run("./gemms", check=True).stdout.split()
    subjects = [
        f"{'cuBLASLt' if lt else 'cuBLAS'} {kind} {layout} "
        + " ".join(f"{name}={value}" for name, value in sizes if value % 256)
        for kind, lt, layout, sizes in drawn
    ]
    refusals = [status != "0" for status in statuses]
    return judged(machine, source, HEAD.count("\n") + 1, subjects, refusals)


TRY_EACH = """
import runpy, torch
for name, product in runpy.run_path("products.py").items():
    if name.startswith("product"):
        try:
            product()
            torch.cuda.synchronize()
            print("taken")
        except (RuntimeError, ValueError):
            print("refused")
"""


def torch_call(function, m, n, k):
    def ones(rows, columns, dtype):
        return f"torch.ones({rows}, {columns}, device='cuda').to(torch.{dtype})"

    if function == "_int_mm":
        return f"torch._int_mm({ones(m, k, 'int8')}, {ones(n, k, 'int8')}.t())"
    operands = f"{ones(m, k, 'float8_e4m3fn')}, {ones(n, k, 'float8_e4m3fn')}.t()"
    scale = "torch.tensor(1.0, device='cuda')"
    return f"torch._scaled_mm({operands}, {scale}, {scale}, out_dtype=torch.bfloat16)"


def compare_torch(machine, rng, count):
    def draw():
        sizes = [256, 256, 256]
        sizes[rng.randrange(3)] = rng.choice([8, 16, 17, 24, 257, 260, 264, 272])
        return rng.choice(["_int_mm", "_scaled_mm"]), *sizes

    drawn = sorted({draw() for _ in range(count)})
    text = "".join(f"def product{i}(): return {torch_call(*d)}\n" for i, d in enumerate(drawn))
    source = machine.write("products.py", "import torch\n" + text)
    outcomes = machine.run(sys.executable, "-c", TRY_EACH, check=True).stdout.split()
    subjects = ["{} m={} n={} k={}".format(*each) for each in drawn]
    return judged(machine, source, 2, subjects, [outcome == "refused" for outcome in outcomes])
