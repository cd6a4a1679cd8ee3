// A SPIR-V module whose functions are written anew.
#pragma once

#include "shader/spirv.hpp"

namespace pyro::shader {

class Editor : public Spirv {
 public:
  explicit Editor(const Words& code);

  // The functions as they were. Only what is emitted goes into the result.
  const std::vector<Instruction>& body() const { return body_; }
  uint32_t componentsOf(Id type) const;
  // Of an integer constant that cannot be specialized.
  std::optional<uint32_t> valueOf(Id id) const;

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
  Id emit(spv::Op opcode, Id type, const Words& operands) {
    return insert(end(), {opcode, type, type == 0 ? 0 : newId(), operands});
  }
  void emit(const Instruction& instruction) { insert(end(), instruction); }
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
  std::vector<Instruction> body_;
};

}  // namespace pyro::shader
