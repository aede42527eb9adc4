#include "Source/Python/Precision.h"

#include "Model/Libraries.h"
#include "Source/Python/Inputs/Assignments.h"
#include "Source/Python/Sizes.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch {

using namespace python;

namespace {

std::string_view argumentText(const Node &call) {
  return call.span.text().substr(call[0].span.end - call.span.begin);
}

DataType autocastType(const Node &call) {
  std::string arguments = replaceAll(replaceAll(argumentText(call), " ", ""), "'", "\"");
  if (contains(arguments, "enabled=False") || arguments == "(False)" ||
      contains(arguments, "(\"cpu\"") || contains(arguments, "=\"cpu\"") ||
      contains(arguments, "dtype=torch.float32") || contains(call[0].span.text(), ".cpu."))
    return DataType::Unknown;
  DataType type = halfTypeIn(arguments);
  if (type == DataType::Unknown && contains(arguments, "dtype="))
    type = halfTypeIn(call.span.file->text());
  return type == DataType::Unknown ? DataType::Fp16 : type;
}

DataType typeOfCall(const Node &call) {
  std::string name = lastName(call[0]);
  if (name == "autocast")
    return autocastType(call);
  if (name == "set_float32_matmul_precision")
    return contains(argumentText(call), "highest") ? DataType::Unknown : DataType::Tf32;
  if (isOneOf(name, {"set_default_dtype", "set_default_tensor_type"}))
    return halfTypeIn(argumentText(call));
  if (!isOneOf(name, {"half", "bfloat16", "to"}) || !call[0].is(NodeKind::Attribute))
    return DataType::Unknown;

  const Node *receiver = &call[0][0];
  while (receiver->is(NodeKind::Call) && (*receiver)[0].is(NodeKind::Attribute) &&
         isOneOf((*receiver)[0].name, {"cuda", "to", "eval", "train"}))
    receiver = &(*receiver)[0][0];
  if (!Libraries::builtin().matches("model-names", toLower(lastName(*receiver))))
    return DataType::Unknown;
  return halfTypeIn(name == "to" ? argumentText(call) : name);
}

DataType typeSwitchedBy(const Node &node) {
  if (node.is(NodeKind::Call))
    return typeOfCall(node);
  if (node.is(NodeKind::String) &&
      holds(Libraries::builtin().words("precision-classes"), node.text.str()))
    return contains(node.span.file->text(), "bfloat16") ? DataType::Bf16 : DataType::Fp16;
  if (node.is(NodeKind::Assign)) {
    std::string target = dottedName(node[1]);
    bool allows = target.ends_with("matmul.allow_tf32") && !node[0].is(NodeKind::False);
    bool selects = target.ends_with("fp32_precision") && node[0].text.str() == "tf32";
    return allows || selects ? DataType::Tf32 : DataType::Unknown;
  }
  if (!node.is(NodeKind::Keyword) || !Libraries::builtin().matches("precision-keywords", node.name))
    return DataType::Unknown;
  // As with an autocast, it counts though its option may be off.
  if (node.name == "mixed_precision" && lastName(node[0]) == node.name)
    return DataType::Fp16;
  if (node[0].is(NodeKind::True) || node[0].integer == 16)
    return node.name == "bf16" ? DataType::Bf16 : DataType::Fp16;
  return node[0].is(NodeKind::String) || node.name == "param_dtype"
             ? halfTypeIn(node[0].span.text())
             : DataType::Unknown;
}

} // namespace

std::vector<PrecisionSwitch> findPrecisionSwitches(const SourceFile &file) {
  std::vector<PrecisionSwitch> switches;
  walk(syntaxOf(file).root, [&](const Node &node) {
    if (DataType type = typeSwitchedBy(node); type != DataType::Unknown)
      switches.push_back({node.span, type});
    return true;
  });
  return switches;
}

} // namespace cuarch
