#include "compiler/spirv.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace compiler {

using spv::Op;

std::string Instruction::textAt(size_t operand) const {
  return reinterpret_cast<const char*>(&operands.at(operand));
}

Words wordsOfText(const std::string& text) {
  Words words(text.size() / 4 + 1);
  std::ranges::copy(text, reinterpret_cast<char*>(words.data()));
  return words;
}

Module::Module(const Words& words) : header_(words.begin(), words.begin() + 5) {
  for (auto at = words.begin() + 5; at != words.end();) {
    const auto next = at + (*at >> spv::WordCountShift);
    Instruction each{static_cast<Op>(*at++ & spv::OpCodeMask)};
    bool hasResult = false;
    bool hasType = false;
    spv::HasResultAndType(each.opcode, &hasResult, &hasType);
    if (hasType) each.type = *at++;
    if (hasResult) each.id = *at++;
    each.operands.assign(at, next);
    definitions_[each.id] = instructions_.insert(end(), each);
    at = next;
  }
}

Words Module::words() const {
  Words words = header_;
  for (const auto& [opcode, type, id, operands] : instructions_) {
    const size_t start = words.size();
    words.push_back(static_cast<uint32_t>(opcode));
    if (type != 0) words.push_back(type);
    if (id != 0) words.push_back(id);
    words.insert(words.end(), operands.begin(), operands.end());
    words[start] |= static_cast<uint32_t>(words.size() - start) << spv::WordCountShift;
  }
  return words;
}

Instruction& Module::contentsOf(const Instruction& variable) {
  Instruction* type = &(*this)[(*this)[variable.type].operands[1]];
  while (*type == Op::OpTypeArray || *type == Op::OpTypeRuntimeArray)
    type = &(*this)[type->operands[0]];
  return *type;
}

Instruction& Module::scalarOf(Id type) {
  Instruction& found = (*this)[type];
  return found == Op::OpTypeVector || found == Op::OpTypeMatrix ? scalarOf(found.operands[0])
                                                                : found;
}

std::optional<float> Module::floatValueOf(Id id) {
  const Instruction& value = (*this)[id];
  const Words& parts = value.operands;
  if (value == Op::OpConstant && typeOf(id) == Op::OpTypeFloat && typeOf(id).has(0, 32))
    return std::bit_cast<float>(parts[0]);
  const bool isVector = value == Op::OpConstantComposite || value == Op::OpCompositeConstruct;
  if (isVector && std::ranges::count(parts, parts[0]) == std::ssize(parts))
    return floatValueOf(parts[0]);
  return std::nullopt;
}

uint32_t* Module::decoration(const Words& target, spv::Decoration kind) {
  const Op opcode = target.size() == 1 ? Op::OpDecorate : Op::OpMemberDecorate;
  for (Instruction& each : instructions_) {
    if (each == Op::OpFunction) break;
    if (each == opcode && each.has(target.size(), kind) &&
        std::equal(target.begin(), target.end(), each.operands.begin()))
      return &each.operands.back();
  }
  return nullptr;
}

std::string Module::nameOf(const Words& target) {
  const Op opcode = target.size() == 1 ? Op::OpName : Op::OpMemberName;
  for (const Instruction& each : instructions_) {
    if (each == Op::OpFunction) break;
    if (each == opcode && std::equal(target.begin(), target.end(), each.operands.begin()))
      return each.textAt(target.size());
  }
  return "";
}

std::string Module::placeOf(Place place) {
  while (place != begin() && *place != Op::OpLine) --place;
  if (*place != Op::OpLine) return "";
  return (*this)[place->operands[0]].textAt(0) + ":" + std::to_string(place->operands[1]);
}

Id Module::insert(Place before, Instruction added) {
  constexpr size_t idBound = 3;
  bool hasResult = false;
  bool hasType = false;
  spv::HasResultAndType(added.opcode, &hasResult, &hasType);
  const Id id = added.id = hasResult ? header_[idBound]++ : 0;
  definitions_[id] = instructions_.insert(before, std::move(added));
  return id;
}

Id Module::declare(Instruction added) {
  auto place = begin();
  for (; *place != Op::OpFunction; ++place) {
    if (*place == added.opcode && place->type == added.type && place->operands == added.operands)
      return place->id;
  }
  // The line before a function belongs to it.
  while (*std::prev(place) == Op::OpLine) --place;
  return insert(place, std::move(added));
}

Id Module::constant(Id type, uint32_t bits) {
  const Instruction& shape = (*this)[type];
  if (shape == Op::OpTypeVector)
    return declare({Op::OpConstantComposite, type, 0,
                    Words(shape.operands[1], constant(shape.operands[0], bits))});
  return declare({Op::OpConstant, type, 0, shape.has(0, 64) ? Words{bits, 0} : Words{bits}});
}

}  // namespace compiler
