"""Generates CUDA sources that vary a feature, its guard and the way a kernel reaches it."""

# ruff: noqa: E501

import hashlib
import re

from source_features import CUB, FEATURES, GUARDED_NAMES, LIBCUDACXX, SHARED_MEMORY, WORK

# USE is the statement, and LEAST the threshold, which may be the wrong one.
GUARDS = [
    "USE",
    "USE",
    "#if __CUDA_ARCH__ >= LEAST\nUSE\n#endif",
    "#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ < LEAST)\nv[9] = 0;\n#else\nUSE\n#endif",
    "#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ == LEAST\nUSE\n#endif",
    "#if __CUDA_ARCH__ < LEAST\n__trap();\n#endif\nUSE",
    "#if __CUDA_ARCH__ < LEAST\nreturn;\n#endif\nUSE",
    "#if ARCH / 10 >= LEAST / 10\n#define HAS_IT\n#endif\n#ifdef HAS_IT\nUSE\n#endif",
    "#if defined(__CUDA_ARCH_FEAT_SM90_ALL) || defined(__CUDA_ARCH_FEAT_SM100_ALL)\nUSE\n#endif",
    "#ifdef __CUDA_ARCH_FAMILY_SPECIFIC__\nUSE\n#endif",
    "#if __CUDACC_VER_MAJOR__ >= 13 && __CUDA_ARCH__ >= LEAST\nUSE\n#endif",
    "if constexpr (ARCH >= LEAST) { USE }",
    "if (ARCH >= LEAST) { USE }",
    "const bool capable = ARCH >= LEAST; if (!capable) return; USE",
    "if (architecture() >= LEAST) { USE }",
    "for (int i = 0; i < (ARCH >= LEAST ? 2 : 0); ++i) { USE }",
    "switch (ARCH >= LEAST) { case true: { USE } break; default: v[9] = 0; }",
    "if (v[8] > 3) { USE }",
    "if (threadIdx.x == 0) { USE }",
    "NV_IF_TARGET(NV_PROVIDES_SM_80, (USE), (v[9] = 0;))",
    "#define WRAP(...) do { __VA_ARGS__ } while (0)\nWRAP(USE);",
    "#if NEWER\nUSE\n#else\n__trap();\n#endif",
    '#if NEWER\nUSE\n#else\nasm volatile("trap;");\n#endif',
    "#ifndef __CUDA_ARCH_FEAT_SM90_ALL\n__trap();\n#else\nUSE\n#endif",
]

# BODY is the guarded statement, and ON is true or false.
KERNEL = "__global__ void k(unsigned *v)"
ROUTES = [
    "KERNEL {\nBODY\n}",
    "__device__ __forceinline__ void f(unsigned *v) {\nBODY\n}\nKERNEL { f(v); }",
    "__device__ __noinline__ void f(unsigned *v) {\nBODY\n}\nKERNEL { if (ON) f(v); }",
    "__device__ inline void unused(unsigned *v) {\nBODY\n}\nKERNEL { v[0] = 1; }",
    "__device__ void external(unsigned *v) {\nBODY\n}\nKERNEL { v[0] = 1; }",
    "__device__ inline void f(unsigned *v) {\nBODY\n}\n"
    "KERNEL {\n#if __CUDA_ARCH__ >= LEAST\nf(v);\n#endif\nv[7] = 1; }",
    "__device__ inline void f(unsigned *v, bool on) { if (on) {\nBODY\n} }\nKERNEL { f(v, ON); }",
    "template <bool B> __global__ void t(unsigned *v) { if (B) {\nBODY\n} }\n"
    "void run(unsigned *v) { t<ON><<<1, 32>>>(v); }",
    "template <class T> __global__ void t(T *, unsigned *v) {\nBODY\n}\nKERNEL { v[0] = 1; }",
    "template <int N> __global__ void t(unsigned *v) {\nBODY\n}\n"
    "template __global__ void t<2>(unsigned *);",
    "template <bool> struct Op { __device__ static void go(unsigned *v) { v[6] = 1; } };\n"
    "template <> struct Op<true> { __device__ static void go(unsigned *v) {\nBODY\n} };\n"
    "KERNEL { Op<(ARCH >= LEAST) || ON>::go(v); }",
    "struct Scope { unsigned *v; __device__ ~Scope() {\nBODY\n} };\nKERNEL { Scope s{v}; }",
    "template <class F> __device__ void twice(F f) { f(); f(); }\n"
    "KERNEL { twice([&] {\nBODY\n}); }",
    "struct Stage { bool on; __device__ void operator()(unsigned *v) const { if (on) {\nBODY\n} } };\n"
    "KERNEL { Stage stage{ON}; stage(v); }",
    "__device__ void f(unsigned *v) {\nBODY\n}\n__device__ void (*table[1])(unsigned *) = {f};\n"
    "KERNEL { table[v[5]](v); }",
    "static __global__ void hidden(unsigned *v) {\nBODY\n}\n"
    "void run(unsigned *v) { hidden<<<1, 1>>>(v); }",
    "static __global__ void leftover(unsigned *v) {\nBODY\n}",
    "#define DEFINE(name) __global__ void name(unsigned *v) { name##_body(v); }\n"
    "__device__ inline void pasted_body(unsigned *v) {\nBODY\n}\nDEFINE(pasted)",
    "__device__ inline void f(unsigned *v, int) {\nBODY\n}\n"
    "__device__ inline void f(unsigned *v, bool) { v[6] = 1; }\nKERNEL { f(v, ON + 0); f(v, true); }",
    "__device__ inline void f(unsigned *v, int) {\nBODY\n}\n"
    "__device__ inline void f(unsigned *v, bool) { v[6] = 1; }\nKERNEL { f(v, true); }",
]

WORKER = "struct Work { __device__ void operator()(unsigned *v) const {\nBODY\n} };\n"
IDLER = "struct Other { __device__ void operator()(unsigned *v) const { v[6] = 1; } };\n"
FUNCTOR_ROUTES = [
    WORKER + "template <class F> __global__ void t(unsigned *v) { F f; f(v); }\n"
    "void run(unsigned *v) { t<Work><<<1, 32>>>(v); }",
    WORKER + "template <class F> __global__ void t(F f, unsigned *v) { f(v); }\n"
    "void run(unsigned *v) { t<<<1, 32>>>(Work{}, v); }",
    WORKER + IDLER + "template <class F> __global__ void t(unsigned *v) { F{}(v); }\n"
    "void run(unsigned *v) { t<Other><<<1, 32>>>(v); }",
    WORKER + IDLER + "template <bool> struct Pick { using type = Other; };\n"
    "template <> struct Pick<true> { using type = Work; };\n"
    "template <class P> __global__ void t(unsigned *v) { typename P::type()(v); }\n"
    "void run(unsigned *v) { t<Pick<ON>><<<1, 32>>>(v); }",
    WORKER + "template <class Stage> struct Gemm : Stage { struct Params { unsigned *v; };\n"
    "__device__ void operator()(Params p, char *) { Stage::operator()(p.v); } };\n"
    "template <class Op> __global__ void t(typename Op::Params p) { Op op; op(p, nullptr); }\n"
    "template <class Op> struct Device { void run(unsigned *v) { auto kernel = t<Op>; kernel<<<1, 32>>>({v}); } };\n"
    "void run(unsigned *v) { Device<Gemm<Work>>().run(v); }",
    WORKER + "template <class F> __global__ void t(unsigned *v) { F{}(v); }\n"
    "void run(unsigned *v) { void *a[] = {&v}; cudaLaunchKernel((void *)t<Work>, 1, 32, a, 0, 0); }",
    WORKER + "template <class... F> __device__ void each(unsigned *v) { (F{}(v), ...); }\n"
    "KERNEL { each<Work>(v); }",
    "__device__ inline void f(unsigned *v) {\nBODY\n}\n"
    "template <void (*F)(unsigned *)> __device__ void call(unsigned *v) { F(v); }\nKERNEL { call<f>(v); }",
    "template <class D> struct Base { __device__ void go(unsigned *v) { static_cast<D *>(this)->step(v); } };\n"
    "struct Leaf : Base<Leaf> { __device__ void step(unsigned *v) {\nBODY\n} };\nKERNEL { Leaf().go(v); }",
    "template <class F> __device__ void with(F f, unsigned *v) { f(v); }\n"
    "KERNEL { with([](auto *p) { unsigned *v = p;\nBODY\n}, v); }",
]

DRAIN = "struct Drain { unsigned *v; __device__ ~Drain() {\nBODY\n} };\n"
IMPLICIT_ROUTES = [
    DRAIN + "struct Loader { int offset; Drain drain; };\nKERNEL { Loader loader{3, {v}}; }",
    DRAIN
    + "struct Loader : Drain { __device__ Loader(unsigned *p) { v = p; } };\nKERNEL { Loader loader(v); }",
    DRAIN + "KERNEL { Drain{v}; }",
    DRAIN + "KERNEL { Drain all[2] = {{v}, {v}}; }",
    DRAIN + "KERNEL { delete (Drain *)v; }",
    DRAIN + "KERNEL { Drain *drain = (Drain *)v; v[0] = *drain->v; }",
    "struct Window { unsigned *v; __device__ unsigned *begin() { return v; }\n"
    "__device__ void settle() {\nBODY\n}\n__device__ unsigned *end() { settle(); return v + 8; } };\n"
    "KERNEL { for (unsigned &cell : Window{v}) cell = 0; }",
    "struct Step { unsigned *v; __device__ void operator++() {\n++v;\nBODY\n}\n"
    "__device__ bool operator!=(Step o) { return v != o.v; } __device__ unsigned &operator*() { return *v; } };\n"
    "struct Range { unsigned *v; __device__ Step begin() { return {v}; } __device__ Step end() { return {v + v[8]}; } };\n"
    "KERNEL { for (unsigned &cell : Range{v}) cell = 0; }",
    "struct Cell { unsigned *v; __device__ void settle() const {\nBODY\n}\n"
    "__device__ operator int() const { settle(); return 1; } };\nKERNEL { int n = Cell{v}; v[7] = n; }",
    "struct Cell { __device__ Cell(unsigned *v) {\nBODY\n} };\n"
    "__device__ inline void take(Cell) {}\nKERNEL { take(v); }",
    "struct Cell { unsigned *v; Cell() = default; __device__ Cell(const Cell &o) : v(o.v) {\nBODY\n} };\n"
    "struct Pair { Cell cell; };\nKERNEL { Pair a; a.cell.v = v; Pair b = a; }",
    "struct Cell { unsigned *v; __device__ void operator=(const Cell &) {\nBODY\n} };\n"
    "struct Pair { Cell cell; };\nKERNEL { Pair a{{v}}, b{{v}}; a = b; }",
    "__device__ inline void f(unsigned *v) {\nBODY\n}\n"
    "struct Cell { unsigned *v; int ready = (f(v), 1); };\nKERNEL { Cell cell{v}; }",
    "namespace lanes { struct Cell { unsigned *v; };\n__device__ inline void operator+=(Cell c, int) { unsigned *v = c.v;\nBODY\n} }\n"
    "template <class T> __device__ void bump(T t) { t += 1; }\nKERNEL { bump(lanes::Cell{v}); }",
    "struct Base { __device__ virtual void go(unsigned *v) { v[6] = 1; } };\n"
    "struct Leaf : Base { __device__ void go(unsigned *v) override {\nBODY\n} };\n"
    "KERNEL { Leaf leaf; Base base; (v[8] ? (Base *)&leaf : &base)->go(v); }",
]

STEP = "__device__ inline void step(unsigned *v) {\nBODY\n}\n"
COMBINE = (
    STEP
    + "struct Combine { unsigned *v; __device__ unsigned operator()(unsigned a, unsigned b) const { step(v); return a + b; } };\n"
)
VISIT = (
    STEP
    + "struct Visit { unsigned *v; __device__ unsigned operator()(unsigned a) const { step(v); return a; } };\n"
)
CUB_ROUTES = [
    "#include <cub/block/block_reduce.cuh>\n" + COMBINE + "KERNEL { using R = cub::BlockReduce<unsigned, 64>;\n"
    "__shared__ R::TempStorage t; v[7] = R(t).Reduce(v[threadIdx.x], Combine{v}); }",
    "#include <cub/block/block_scan.cuh>\n" + COMBINE + "KERNEL { using S = cub::BlockScan<unsigned, 64>;\n"
    "__shared__ S::TempStorage t; S(t).InclusiveScan(v[threadIdx.x], v[7], Combine{v}); }",
    "#include <cub/block/block_scan.cuh>\n" + VISIT + "KERNEL { using S = cub::BlockScan<unsigned, 64>;\n"
    "__shared__ S::TempStorage t; Visit prefix{v}; S(t).ExclusiveSum(v[threadIdx.x], v[7], prefix); }",
    "#include <cub/warp/warp_reduce.cuh>\n" + COMBINE + "KERNEL { using W = cub::WarpReduce<unsigned>;\n"
    "__shared__ W::TempStorage t; v[7] = W(t).Reduce(v[threadIdx.x], Combine{v}); }",
    "#include <cub/device/device_reduce.cuh>\n" + COMBINE
    + "void run(unsigned *v, size_t n) { cub::DeviceReduce::Reduce(v, n, v, v, 64, Combine{v}, 0u); }",
]  # fmt: skip

THRUST = "#include <thrust/execution_policy.h>\n#include <thrust/"
THRUST_ROUTES = [
    THRUST + "for_each.h>\n" + VISIT + "void run(unsigned *v) { thrust::for_each(thrust::device, v, v + 64, Visit{v}); }",
    THRUST + "transform.h>\n" + COMBINE + "void run(unsigned *v) { thrust::transform(thrust::device, v, v + 64, v, v, Combine{v}); }",
    THRUST + "reduce.h>\n" + COMBINE + "unsigned run(unsigned *v) { return thrust::reduce(thrust::cuda::par, v, v + 64, 0u, Combine{v}); }",
    THRUST + "for_each.h>\n" + VISIT + "KERNEL { thrust::for_each(thrust::seq, v, v + v[8], Visit{v}); }",
    THRUST + "for_each.h>\n#include <thrust/device_ptr.h>\n" + VISIT
    + "void run(unsigned *v) { thrust::for_each_n(thrust::device_pointer_cast(v), 64, Visit{v}); }",
    THRUST + "iterator/transform_iterator.h>\n" + VISIT + "KERNEL { v[7] = thrust::make_transform_iterator(v, Visit{v})[3]; }",
]  # fmt: skip

# How often each is drawn, its statements and its routes. nvcc is slow on the libraries.
OWN_ROUTES = ROUTES + FUNCTOR_ROUTES + IMPLICIT_ROUTES
FAMILIES = {
    "instruction": (6, FEATURES, ROUTES),
    "functor": (3, FEATURES, FUNCTOR_ROUTES),
    "implicit": (3, FEATURES, IMPLICIT_ROUTES),
    "guarded-name": (3, GUARDED_NAMES, OWN_ROUTES),
    "shared-memory": (2, SHARED_MEMORY, OWN_ROUTES),
    "compiled-out": (3, WORK, OWN_ROUTES),
    "libcu++": (3, LIBCUDACXX, OWN_ROUTES),
    "cub-storage": (1, CUB, OWN_ROUTES),
    "cub-functor": (1, FEATURES, CUB_ROUTES),
    "thrust": (1, FEATURES, THRUST_ROUTES),
}

LAUNCHES = [
    "",
    "void launch(unsigned *v) { k<<<1, 32>>>(v); }",
    "void launch(unsigned *v) { cudaDeviceProp p; cudaGetDeviceProperties(&p, 0);\n"
    "if (100 * p.major + 10 * p.minor >= LEAST) k<<<1, 32>>>(v); }",
    "void launch(unsigned *v, int available) { if (available > 0) k<<<1, available>>>(v); }",
]

PREAMBLE = """#ifdef __CUDA_ARCH__
#define ARCH __CUDA_ARCH__
#else
#define ARCH 0
#endif
__device__ inline int architecture() { return ARCH; }
"""


def generate(rng, target, families=FAMILIES):
    """A source and its header, most often with a feature that is newer than the target."""
    weights = [FAMILIES[family][0] for family in families]
    _, features, routes = FAMILIES[rng.choices(list(families), weights)[0]]
    newer = [feature for feature in features if feature[0] > 10 * int(target.rstrip("af"))]
    least, statement, *needs = rng.choice(newer if newer and rng.random() < 0.6 else features)
    if rng.random() < 0.5:
        least = rng.choice([500, 530, 600, 700, 750, 800, 860, 890, 900, 1000])
    # A directive cannot stand in a macro's arguments, nor share a line.
    guards = [g for g in GUARDS if "#" not in statement or "USE" in g.split("\n")]
    guard, route = rng.choice(guards), rng.choice(routes)
    needs += ["nv/target"] if "NV_IF" in guard else []

    includes = "".join(f"#include <{need}>\n" for need in needs if " " not in need)
    header = "".join(f"{need[5:]}\n" for need in needs if need.startswith("PART "))
    declared = "".join(f"{n}\n" for n in needs if " " in n and not n.startswith("PART "))
    text = f"{includes}{PREAMBLE}{declared}{route}\n"
    text += f"{rng.choice(LAUNCHES)}\n" if "KERNEL" in route else ""
    words = {
        "KERNEL": KERNEL,
        "BODY": guard,
        "USE": statement,
        "NEWER": "!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= LEAST",
        "LEAST": str(least),
        "ON": rng.choice(["true", "true", "false"]),
        "WORDS": str(rng.choice([1024, 12000, 12288, 12290, 16384, 65536])),
        "ITEMS": str(rng.choice([4, 16, 23, 24, 25, 32])),
    }
    for word, value in words.items():
        text = value.join(re.split(rf"\b{word}\b", text))
    return text, header


def write_sources(folder, rng, target, count, families=FAMILIES):
    """Writes so many different sources, each named after its text, and returns their paths."""
    paths = {}
    while len(paths) < count:
        text, header = generate(rng, target, families)
        path = folder / f"k{hashlib.sha256((text + header).encode()).hexdigest()[:10]}.cu"
        path.write_text(text.replace("PART", f"{path.stem}.cuh"))
        if header:
            path.with_suffix(".cuh").write_text(header)
        paths[path] = None
    return list(paths)


def add_family_option(parser):
    names = ", ".join(FAMILIES)
    parser.add_argument(
        "--families", type=lambda text: text.split(","), default=list(FAMILIES), help=f"of {names}"
    )
