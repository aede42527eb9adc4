#pragma once

#include "Model/Images.h"

/// What an instruction or a call adds to a kernel's work, by rules/opcodes.yaml.
namespace cuarch {

using Work = BuiltKernel::Work;

/// The work of two parts of one kernel together.
Work combined(Work one, Work other);

/// Of a call to a function that the image does not define.
Work workOfCall(std::string_view function);

/// Of a PTX instruction other than a call, given with its modifiers: "st.global.f32".
Work workOfPtxInstruction(std::string_view instruction);

/// Of machine code, less the calls at the offsets `systemCalls`.
Work workOfSass(std::string_view code, Arch arch, const std::vector<uint32_t> &systemCalls);

} // namespace cuarch
