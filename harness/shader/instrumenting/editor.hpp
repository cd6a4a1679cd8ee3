// A SPIR-V module to which declarations and code can be added.
#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include "shader/instructions.hpp"

namespace pyro::shader {

using Id = uint32_t;

struct Instruction {
  spv::Op opcode = spv::OpNop;
  Id type = 0;  // Both are 0 if it has none, or if its opcode is newer than our headers.
  Id id = 0;
  Words operands{};

  bool is(std::same_as<spv::Op> auto... opcodes) const { return ((opcode == opcodes) || ...); }
  std::string textAt(size_t operand) const {
    return std::string(textIn(std::span(operands).subspan(operand)));
  }
};

class Editor {
 public:
  explicit Editor(const Words& code);

  // All that comes before the first function.
  std::vector<Instruction> head;
  // The functions as they were. Only what is emitted goes into the result.
  const std::vector<Instruction>& body() const { return body_; }
  Words words() const;
  uint32_t version() const { return header_[1]; }

  // The instruction that defines the id, or an OpNop if that is not understood.
  const Instruction& operator[](Id id) const;
  const Instruction& typeOf(Id value) const { return (*this)[(*this)[value].type]; }
  // The type itself, or that of its components.
  const Instruction& scalarOf(Id type) const;
  uint32_t componentsOf(Id type) const;
  // Of an integer constant that cannot be specialized.
  std::optional<uint32_t> valueOf(Id id) const;
  // The decoration's operand, or 0 if it has none.
  std::optional<uint32_t> decoration(Id target, spv::Decoration kind,
                                     std::optional<uint32_t> member = {}) const;
  std::string nameOf(Id target, std::optional<uint32_t> member = {}) const;

  Id newId() { return header_[3]++; }
  void require(spv::Capability capability);
  void decorate(spv::Op opcode, const Words& operands) {
    decorations_.push_back({opcode, 0, 0, operands});
  }
  // A type or a constant, which is added only if it is new.
  Id declare(spv::Op opcode, Id type, const Words& operands);
  // A variable or a type that is always added.
  Id declareNew(spv::Op opcode, Id type, const Words& operands);
  Id wordType() { return declare(spv::OpTypeInt, 0, {32, 0}); }
  Id wordsType(uint32_t count) {
    return count == 1 ? wordType() : declare(spv::OpTypeVector, 0, {wordType(), count});
  }
  Id boolType() { return declare(spv::OpTypeBool, 0, {}); }
  Id pointerType(spv::StorageClass storage, Id pointee) {
    return declare(spv::OpTypePointer, 0, {storage, pointee});
  }
  Id constant(uint32_t value) { return declare(spv::OpConstant, wordType(), {value}); }

  // These add to the code. The first has a result if it is given a type.
  Id emit(spv::Op opcode, Id type, const Words& operands);
  void emit(const Instruction& instruction);
  // Arithmetic on words, which are unsigned integers of 32 bits. Constants are folded.
  Id plus(Id first, Id second);
  Id times(Id first, Id second);
  Id combine(spv::Op opcode, Id first, Id second) {
    return emit(opcode, wordType(), {first, second});
  }
  Id compare(spv::Op opcode, Id first, Id second) {
    return emit(opcode, boolType(), {first, second});
  }
  Id select(Id condition, Id ifTrue, Id ifFalse) {
    return emit(spv::OpSelect, wordType(), {condition, ifTrue, ifFalse});
  }
  // Either may be 0, for a condition that never holds.
  Id either(Id first, Id second);
  // Any integer as a word.
  Id asWord(Id integer);
  Id componentOf(Id value, uint32_t index);
  // Emits an `if` around what `then` emits. This splits the block, so it is only for new functions.
  void emitIf(Id condition, const std::function<void()>& then);

 private:
  static constexpr uint32_t noMember = UINT32_MAX;

  void remember(const Instruction& instruction);

  Words header_;
  std::vector<Instruction> body_;
  std::vector<Instruction> decorations_;
  std::vector<Instruction> declarations_;
  Words code_;
  std::unordered_map<Id, Instruction> definitions_;
  std::map<std::tuple<spv::Op, Id, Words>, Id> declared_;
  std::map<std::array<uint32_t, 3>, uint32_t> decorated_;  // by target, member and kind
  std::map<std::pair<Id, uint32_t>, std::string> names_;
};

}  // namespace pyro::shader
