#include "Binary/Contents.h"
#include "Binary/KernelNames.h"

#include <gtest/gtest.h>

namespace cuarch {
namespace {

using Strings = std::vector<std::string>;

TEST(StableKernelName, DropsOnlyWhatChangesBetweenBuilds) {
  const std::pair<const char *, const char *> cases[] = {
      {"plain_c", "plain_c"},
      {"_Z5scalePf", "scale(float*)"},
      {"_ZN36_GLOBAL__N__3074eb2f_4_k_cu_57f012b44anonEPf", "(anonymous namespace)::anon(float*)"},
      {"__nv_static_25__3074eb2f_4_k_cu_57f012b4__Z4statPf", "stat(float*)"},
      {"_ZN34_INTERNAL_3074eb2f_4_k_cu_57f012b44statEPf", "stat(float*)"},
      {"_ZN3cub17CUB_200700_SM_80011EmptyKernelIvEEvv", "void cub::EmptyKernel<void>()"},
      {"_ZN3cub16_V_300001_SM_90011EmptyKernelIvEEvv", "void cub::EmptyKernel<void>()"},
      {"_ZN4sm904gemmILi128EEEvv", "void sm90::gemm<128>()"},
      {"_Z5CUB_2v", "CUB_2()"},
      {"__nv_static_99_short", "__nv_static_99_short"},
  };
  for (const auto &[mangled, stable] : cases)
    EXPECT_EQ(stableKernelName(mangled), stable);
}

TEST(Signature, ReadsTheDemanglersSpellingAndClangsAlike) {
  const Signature built =
      parseSignature("void ns::gemm<Tile<1, 2>, 64u, (short)3, true>(float*, void (*)(int, int))");
  const Signature written = parseSignature("ns::gemm<Tile<1, 2>, 64U, 3, true>");
  EXPECT_EQ(built.name, "ns::gemm");
  EXPECT_EQ(built.templateArguments, (Strings{"Tile<1,2>", "64", "3", "1"}));
  EXPECT_EQ(built.parameters, 2u);
  EXPECT_EQ(written.name, built.name);
  EXPECT_EQ(written.templateArguments, built.templateArguments);
  EXPECT_EQ(written.parameters, std::nullopt);
  EXPECT_EQ(parseSignature("(anonymous namespace)::idle()").name, "(anonymous namespace)::idle");
  EXPECT_EQ(parseSignature("(anonymous namespace)::idle()").parameters, 0u);
}

TEST(StableFileName, DropsVersionsHashesAndTags) {
  EXPECT_EQ(stableFileName("ops-1.0.libs/libk-0a1b2c3d.so.1.2"), "ops/libk");
  EXPECT_EQ(stableFileName("ops/_C.cpython-312-x86_64-linux-gnu.so"), "ops/_C");
  EXPECT_NE(stableFileName("ops/sm80.so"), stableFileName("ops/sm90.so"));
}

TEST(ContentsOfPtx, ListsDefinitionsAndNotDeclarations) {
  const Contents contents = contentsOfPtx(R"(
    .version 8.0
    .target texmode_independent, sm_90a
    .file 1 "a .entry quoted() {"
    .extern .func (.param .b32 r) vprintf(.param .b64 a);
    .func .attribute(.unified(1, 2)) (.param .b32 r) helper(.param .b32 a) { ret; }
    /* .entry commented() { } */
    .visible .entry kernel(.param .u64 p) .maxntid 128, 1, 1 { { ret; } }
    .global .b8 table[2] = {1, 2};
    .weak .entry $second() { ret; })");
  EXPECT_EQ(contents.kernels, (Strings{"kernel", "$second"}));
  EXPECT_EQ(contents.deviceFunctions, Strings{"helper"});
}

TEST(HeaderOfPtx, ReadsTheTargetAmongOtherOptions) {
  const auto [image, isa] = headerOfPtx(".version 8.4\n.target debug, sm_90a\n");
  EXPECT_EQ(image.name(), "compute_90a");
  EXPECT_EQ(isa.majorMinor(), "8.4");
  EXPECT_THROW(headerOfPtx(".target sm_80\n"), Error);
}

} // namespace
} // namespace cuarch
