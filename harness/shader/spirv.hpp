// A SPIR-V module as a list of instructions that can be edited. The compiler's program is built
// with this too, so it needs nothing else of the harness.
#pragma once

#include <algorithm>
#include <functional>
#include <list>
#include <map>
#include <string>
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
  bool has(size_t operand, uint32_t value) const {
    return operand < operands.size() && operands[operand] == value;
  }
  // The string that starts at this operand.
  std::string textAt(size_t operand) const {
    return std::string(textIn(std::span(operands).subspan(operand)));
  }
};

class Spirv {
 public:
  using Position = std::list<Instruction>::iterator;

  explicit Spirv(const Words& code);
  Spirv(const Spirv&) = delete;
  Spirv& operator=(const Spirv&) = delete;
  Words words() const;
  uint32_t version() const { return header_[1]; }

  Position begin() { return instructions_.begin(); }
  Position end() { return instructions_.end(); }
  // All that comes before the first function.
  auto head() const { return std::ranges::subrange(instructions_.begin(), Reader(functions_)); }
  // The first instruction with this opcode, or the end.
  Position find(spv::Op opcode) { return std::ranges::find(*this, opcode, &Instruction::opcode); }

  // The instruction that defines the id, or an OpNop if that is not understood.
  const Instruction& operator[](Id id) const;
  const Instruction& typeOf(Id value) const { return (*this)[(*this)[value].type]; }
  // The type itself, or that of its components.
  const Instruction& scalarOf(Id type) const;
  // The type of what a variable holds, or of the elements if that is an array.
  const Instruction& contentsOf(const Instruction& variable) const;
  // The last operand of a decoration. For a member, `target` is the struct and the member's index.
  std::optional<uint32_t> decoration(Words target, spv::Decoration kind) const;
  std::string nameOf(const Words& target) const;
  // The file and the line that an instruction comes from, or nothing.
  std::string placeOf(Position position);

  Id newId() { return header_[3]++; }
  // These return the id of the result. It is a new one, unless the instruction brings its own.
  Id insert(Position before, Instruction added);
  // A variable or a type, which goes after all the others.
  Id declareNew(spv::Op opcode, Id type, const Words& operands, Id id = 0);
  // A type or a constant, which is added only if it is new.
  Id declare(spv::Op opcode, Id type, const Words& operands);
  // A scalar, or a vector with these bits in each component.
  Id constantOf(Id type, uint32_t bits);
  void decorate(spv::Op opcode, const Words& operands);
  // Changes the last operand of a decoration, if the target has it.
  void redecorate(Words target, spv::Decoration kind, uint32_t value);
  void require(spv::Capability capability);
  // What is removed can still be looked up by its id.
  void removeIf(const std::function<bool(const Instruction&)>& isUnwanted);

 private:
  using Reader = std::list<Instruction>::const_iterator;

  Words header_;
  std::list<Instruction> instructions_;
  std::list<Instruction> removed_;
  Position functions_ = end();
  std::unordered_map<Id, const Instruction*> definitions_;
  std::map<std::tuple<spv::Op, Id, Words>, Id> declared_;
  std::map<Words, uint32_t*> decorations_;  // by the target, and then the kind
  std::map<Words, std::string> names_;
};

}  // namespace pyro::shader
