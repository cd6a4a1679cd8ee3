#include "compiler/call_lines.hpp"

namespace compiler {

HelperLines helperLinesIn(Module& module, const std::string& mainFile) {
  constexpr size_t mostLines = 12;
  HelperLines helpers;
  HelperLines ofFunction;
  for (const Instruction& each : module) {
    if (each == spv::Op::OpLine && module[each.operands[0]].textAt(0) != mainFile)
      ofFunction.emplace(each.operands[0], each.operands[1]);
    if (each != spv::Op::OpFunctionEnd) continue;
    if (ofFunction.size() <= mostLines) helpers.merge(ofFunction);
    ofFunction.clear();
  }
  return helpers;
}

void moveToCallers(Module& module, const HelperLines& helpers) {
  Words caller;
  for (Instruction& each : module) {
    if (each != spv::Op::OpLine) continue;
    if (!helpers.contains({each.operands[0], each.operands[1]})) {
      caller = each.operands;
    } else if (!caller.empty()) {
      each.operands = caller;
    }
  }
}

}  // namespace compiler
