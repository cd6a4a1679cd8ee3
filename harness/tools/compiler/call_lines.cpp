#include "compiler/call_lines.hpp"

#include <utility>

namespace compiler {

HelperLines helperLinesIn(Spirv& module, const std::string& mainFile) {
  constexpr size_t mostLines = 12;
  std::map<Id, HelperLines> lines;  // by function
  std::multimap<Id, Id> calls;
  Id function = 0;
  HelperLines latest;  // with the line of the function's head, which comes before it
  for (const Instruction& each : module) {
    if (each.is(spv::OpFunction)) function = each.id;
    if (each.is(spv::OpFunctionCall)) calls.emplace(function, each.operands[0]);
    if (each.is(spv::OpLine)) latest.emplace(each.operands[0], each.operands[1]);
    if (each.is(spv::OpFunctionEnd) && !latest.empty()) lines[function] = std::exchange(latest, {});
  }
  std::erase_if(lines, [&](const auto& each) {
    return each.second.size() > mostLines ||
           module[each.second.begin()->first].textAt(0) == mainFile;
  });
  // What follows the call of a function that keeps its lines would get the last of those.
  for (size_t before = 0; std::exchange(before, lines.size()) != lines.size();) {
    for (const auto& [caller, called] : calls) {
      if (!lines.contains(called)) lines.erase(caller);
    }
  }
  HelperLines helpers;
  for (auto& [id, own] : lines) helpers.merge(own);
  return helpers;
}

void moveToCallers(Spirv& module, const HelperLines& helpers) {
  Words caller;
  for (Instruction& each : module) {
    if (!each.is(spv::OpLine)) continue;
    if (!helpers.contains({each.operands[0], each.operands[1]})) {
      caller = each.operands;
    } else if (!caller.empty()) {
      each.operands = caller;
    }
  }
}

}  // namespace compiler
