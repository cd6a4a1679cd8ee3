#include "shader/instrumenting/editor.hpp"

namespace pyro::shader {
namespace {

void appendTo(Words& words, const Instruction& each) {
  Words operands = each.operands;
  for (const Id id : {each.id, each.type}) {
    if (id != 0) operands.insert(operands.begin(), id);
  }
  std::ranges::copy(instruction(each.opcode, std::move(operands)), std::back_inserter(words));
}

}  // namespace

Editor::Editor(const Words& code) : header_(code.begin(), code.begin() + headerWords) {
  for (std::span<const uint32_t> words : instructionsOf(std::span(code))) {
    Instruction each{static_cast<spv::Op>(words[0] & spv::OpCodeMask)};
    bool hasResult = false;
    bool hasType = false;
    spv::HasResultAndType(each.opcode, &hasResult, &hasType);
    words = words.subspan(1);
    for (Id* id : {hasType ? &each.type : nullptr, hasResult ? &each.id : nullptr}) {
      if (!id) continue;
      *id = words.front();
      words = words.subspan(1);
    }
    each.operands.assign(words.begin(), words.end());
    remember(each);
    (each.is(spv::OpFunction) || !body_.empty() ? body_ : head).push_back(std::move(each));
  }
  for (const Instruction& each : head) {
    if (each.id != 0) declared_.try_emplace({each.opcode, each.type, each.operands}, each.id);
  }
}

void Editor::remember(const Instruction& instruction) {
  const Words& words = instruction.operands;
  if (instruction.id != 0) definitions_[instruction.id] = instruction;
  if (instruction.is(spv::OpDecorate))
    decorated_[{words[0], noMember, words[1]}] = words.size() > 2 ? words[2] : 0;
  if (instruction.is(spv::OpMemberDecorate))
    decorated_[{words[0], words[1], words[2]}] = words.size() > 3 ? words[3] : 0;
  if (instruction.is(spv::OpName)) names_[{words[0], noMember}] = instruction.textAt(1);
  if (instruction.is(spv::OpMemberName)) names_[{words[0], words[1]}] = instruction.textAt(2);
}

Words Editor::words() const {
  Words words = header_;
  // Every module has the type void, and its decorations come before all its types.
  const auto isType = [](const Instruction& each) {
    return (each.opcode >= spv::OpTypeVoid && each.opcode <= spv::OpTypeForwardPointer) ||
           each.is(spv::OpLine);
  };
  const auto types = std::ranges::find_if(head, isType);
  for (const std::span<const Instruction> part : {std::span<const Instruction>(head.begin(), types),
                                                  {decorations_},
                                                  {types, head.end()},
                                                  {declarations_}}) {
    for (const Instruction& each : part) appendTo(words, each);
  }
  words.insert(words.end(), code_.begin(), code_.end());
  return words;
}

const Instruction& Editor::operator[](Id id) const {
  static const Instruction unknown;
  const auto found = definitions_.find(id);
  return found == definitions_.end() ? unknown : found->second;
}

const Instruction& Editor::scalarOf(Id type) const {
  const Instruction& outer = (*this)[type];
  return outer.is(spv::OpTypeVector, spv::OpTypeMatrix) ? scalarOf(outer.operands[0]) : outer;
}

uint32_t Editor::componentsOf(Id type) const {
  const Instruction& outer = (*this)[type];
  return outer.is(spv::OpTypeVector, spv::OpTypeMatrix)
             ? outer.operands[1] * componentsOf(outer.operands[0])
             : 1;
}

std::optional<uint32_t> Editor::valueOf(Id id) const {
  const Instruction& value = (*this)[id];
  return value.is(spv::OpConstant) && typeOf(id).is(spv::OpTypeInt)
             ? std::optional(value.operands[0])
             : std::nullopt;
}

std::optional<uint32_t> Editor::decoration(Id target, spv::Decoration kind,
                                           std::optional<uint32_t> member) const {
  const auto found = decorated_.find({target, member.value_or(noMember), kind});
  return found == decorated_.end() ? std::nullopt : std::optional(found->second);
}

std::string Editor::nameOf(Id target, std::optional<uint32_t> member) const {
  const auto found = names_.find({target, member.value_or(noMember)});
  return found == names_.end() ? "" : found->second;
}

void Editor::require(spv::Capability capability) {
  const auto isIt = [&](const Instruction& each) {
    return each.is(spv::OpCapability) && each.operands[0] == capability;
  };
  if (std::ranges::none_of(head, isIt))
    head.insert(head.begin(), {spv::OpCapability, 0, 0, {capability}});
}

Id Editor::declare(spv::Op opcode, Id type, const Words& operands) {
  Id& id = declared_[{opcode, type, operands}];
  if (id == 0) id = declareNew(opcode, type, operands);
  return id;
}

Id Editor::declareNew(spv::Op opcode, Id type, const Words& operands) {
  remember(declarations_.emplace_back(Instruction{opcode, type, newId(), operands}));
  return declarations_.back().id;
}

Id Editor::emit(spv::Op opcode, Id type, const Words& operands) {
  const Instruction added{opcode, type, type == 0 ? 0 : newId(), operands};
  remember(added);
  emit(added);
  return added.id;
}

void Editor::emit(const Instruction& instruction) {
  appendTo(code_, instruction);
}

Id Editor::plus(Id first, Id second) {
  const auto left = valueOf(first);
  const auto right = valueOf(second);
  if (left && right) return constant(*left + *right);
  return left == 0U ? second : right == 0U ? first : combine(spv::OpIAdd, first, second);
}

Id Editor::times(Id first, Id second) {
  const auto left = valueOf(first);
  const auto right = valueOf(second);
  return left && right ? constant(*left * *right) : combine(spv::OpIMul, first, second);
}

Id Editor::either(Id first, Id second) {
  return first == 0 || second == 0 ? first + second : compare(spv::OpLogicalOr, first, second);
}

Id Editor::asWord(Id integer) {
  if (const auto value = valueOf(integer)) return constant(*value);
  const Instruction& type = typeOf(integer);
  if (type.id == wordType()) return integer;
  // What an instruction that is not understood gives has 32 bits, as the length of a matrix does.
  const bool hasWidth = !type.is(spv::OpTypeInt) || type.operands[0] == 32;
  return emit(hasWidth                ? spv::OpBitcast
              : type.operands[1] == 0 ? spv::OpUConvert
                                      : spv::OpSConvert,
              wordType(), {integer});
}

Id Editor::componentOf(Id value, uint32_t index) {
  const Instruction& type = typeOf(value);
  return type.is(spv::OpTypeVector)
             ? emit(spv::OpCompositeExtract, type.operands[0], {value, index})
             : value;
}

void Editor::emitIf(Id condition, const std::function<void()>& then) {
  const Id inside = newId();
  const Id after = newId();
  emit(spv::OpSelectionMerge, 0, {after, spv::SelectionControlMaskNone});
  emit(spv::OpBranchConditional, 0, {condition, inside, after});
  emit({spv::OpLabel, 0, inside});
  then();
  emit(spv::OpBranch, 0, {after});
  emit({spv::OpLabel, 0, after});
}

}  // namespace pyro::shader
