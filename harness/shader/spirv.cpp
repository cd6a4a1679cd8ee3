#include "shader/spirv.hpp"

namespace pyro::shader {
namespace {

std::pair<bool, bool> hasTypeAndResult(spv::Op opcode) {
  std::pair has(false, false);
  spv::HasResultAndType(opcode, &has.second, &has.first);
  return has;
}

}  // namespace

Spirv::Spirv(const Words& code) : header_(code.begin(), code.begin() + headerWords) {
  for (const std::span<const uint32_t> words : instructionsOf(std::span(code))) {
    Instruction each{static_cast<spv::Op>(words[0] & spv::OpCodeMask)};
    const auto [hasType, hasResult] = hasTypeAndResult(each.opcode);
    auto next = words.begin() + 1;
    if (hasType && next != words.end()) each.type = *next++;
    if (hasResult && next != words.end()) each.id = *next++;
    each.operands.assign(next, words.end());
    insert(end(), std::move(each));
  }
}

Words Spirv::words() const {
  Words words = header_;
  for (auto [opcode, type, id, operands] : instructions_) {
    if (id != 0) operands.insert(operands.begin(), id);
    if (type != 0) operands.insert(operands.begin(), type);
    std::ranges::copy(instruction(opcode, std::move(operands)), std::back_inserter(words));
  }
  return words;
}

const Instruction& Spirv::operator[](Id id) const {
  static const Instruction unknown;
  const auto found = definitions_.find(id);
  return found == definitions_.end() ? unknown : *found->second;
}

const Instruction& Spirv::scalarOf(Id type) const {
  const Instruction& outer = (*this)[type];
  return outer.is(spv::OpTypeVector, spv::OpTypeMatrix) ? scalarOf(outer.operands[0]) : outer;
}

const Instruction& Spirv::contentsOf(const Instruction& variable) const {
  const Instruction* type = &(*this)[(*this)[variable.type].operands[1]];
  while (type->is(spv::OpTypeArray, spv::OpTypeRuntimeArray)) type = &(*this)[type->operands[0]];
  return *type;
}

std::optional<uint32_t> Spirv::decoration(Words target, spv::Decoration kind) const {
  target.push_back(kind);
  const auto found = decorations_.find(target);
  return found == decorations_.end() ? std::nullopt : std::optional(*found->second);
}

void Spirv::redecorate(Words target, spv::Decoration kind, uint32_t value) {
  target.push_back(kind);
  if (decorations_.contains(target)) *decorations_[target] = value;
}

std::string Spirv::nameOf(const Words& target) const {
  return names_.contains(target) ? names_.at(target) : "";
}

std::string Spirv::placeOf(Position position) {
  while (position != begin() && !position->is(spv::OpLine)) --position;
  if (!position->is(spv::OpLine)) return "";
  return (*this)[position->operands[0]].textAt(0) + ":" + std::to_string(position->operands[1]);
}

Id Spirv::insert(Position before, Instruction added) {
  if (added.id == 0 && hasTypeAndResult(added.opcode).second) added.id = newId();
  const auto each = instructions_.insert(before, std::move(added));
  Words& words = each->operands;
  if (each->id != 0) definitions_[each->id] = &*each;
  if (each->is(spv::OpFunction) && functions_ == end()) functions_ = each;
  if (each->id != 0 && functions_ == end())
    declared_.try_emplace({each->opcode, each->type, words}, each->id);
  const int targetWords = each->is(spv::OpMemberName, spv::OpMemberDecorate) ? 2 : 1;
  if (std::ssize(words) <= targetWords) return each->id;
  const auto afterTarget = words.begin() + targetWords;
  if (each->is(spv::OpName, spv::OpMemberName))
    names_.try_emplace({words.begin(), afterTarget}, textIn({afterTarget, words.end()}));
  if (each->is(spv::OpDecorate, spv::OpMemberDecorate))
    decorations_.try_emplace({words.begin(), afterTarget + 1}, &words.back());
  return each->id;
}

Id Spirv::declareNew(spv::Op opcode, Id type, const Words& operands, Id id) {
  // The line before a function belongs to it.
  auto position = functions_;
  while (std::prev(position)->is(spv::OpLine)) --position;
  return insert(position, {opcode, type, id, operands});
}

Id Spirv::declare(spv::Op opcode, Id type, const Words& operands) {
  Id& id = declared_[{opcode, type, operands}];
  if (id == 0) id = declareNew(opcode, type, operands);
  return id;
}

Id Spirv::constantOf(Id type, uint32_t bits) {
  const Instruction& shape = (*this)[type];
  if (shape.is(spv::OpTypeVector))
    return declare(spv::OpConstantComposite, type,
                   Words(shape.operands[1], constantOf(shape.operands[0], bits)));
  return declare(spv::OpConstant, type, shape.has(0, 64) ? Words{bits, 0} : Words{bits});
}

void Spirv::decorate(spv::Op opcode, const Words& operands) {
  // Every module has the type void, and its decorations come before all its types.
  const auto isType = [](const Instruction& each) {
    return (each.opcode >= spv::OpTypeVoid && each.opcode <= spv::OpTypeForwardPointer) ||
           each.is(spv::OpLine);
  };
  insert(std::ranges::find_if(*this, isType), {opcode, 0, 0, operands});
}

void Spirv::require(spv::Capability capability) {
  const auto isIt = [&](const Instruction& each) {
    return each.is(spv::OpCapability) && each.has(0, capability);
  };
  if (std::ranges::none_of(head(), isIt)) insert(begin(), {spv::OpCapability, 0, 0, {capability}});
}

void Spirv::removeIf(const std::function<bool(const Instruction&)>& isUnwanted) {
  for (auto next = begin(); next != end();) {
    const auto each = next++;
    if (!isUnwanted(*each)) continue;
    if (each == functions_) functions_ = next;
    removed_.splice(removed_.end(), instructions_, each);
  }
}

}  // namespace pyro::shader
