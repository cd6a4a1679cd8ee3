// A SPIR-V module as a list of instructions that can be edited.
#pragma once

#include <list>
#include <map>
#include <optional>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <vector>

namespace compiler {

using Id = uint32_t;
using Words = std::vector<uint32_t>;

struct Instruction {
  spv::Op opcode = spv::Op::OpNop;
  Id type = 0;  // Both are 0 if it has none.
  Id id = 0;
  Words operands{};

  bool operator==(spv::Op other) const { return opcode == other; }
  // The string that starts at this operand.
  std::string textAt(size_t operand) const;
  template <class Enum>
  bool has(size_t operand, Enum value) const {
    return operand < operands.size() && operands[operand] == static_cast<uint32_t>(value);
  }
};

Words wordsOfText(const std::string& text);

class Module {
 public:
  using Place = std::list<Instruction>::iterator;

  explicit Module(const Words& words);
  Words words() const;

  Place begin() { return instructions_.begin(); }
  Place end() { return instructions_.end(); }
  // The instruction that defines the id.
  Instruction& operator[](Id id) { return *definitions_.at(id); }
  Instruction& typeOf(Id id) { return (*this)[(*this)[id].type]; }
  // The type of what a variable holds, or of the elements if that is an array.
  Instruction& contentsOf(const Instruction& variable);
  // The type itself, or that of its components.
  Instruction& scalarOf(Id type);
  // The value of a 32-bit float constant, or of a vector that has one throughout.
  std::optional<float> floatValueOf(Id id);

  // The last operand of a decoration, or null. For a member, `target` is the struct and its index.
  uint32_t* decoration(const Words& target, spv::Decoration kind);
  std::string nameOf(const Words& target);
  // The file and the line that an instruction comes from, or nothing.
  std::string placeOf(Place place);

  // Each returns the id of the result. A type or a constant is only added if it is new.
  Id insert(Place before, Instruction added);
  Id declare(Instruction added);
  // A scalar, or a vector with these bits in each component.
  Id constant(Id type, uint32_t bits);

 private:
  Words header_;
  std::list<Instruction> instructions_;
  std::map<Id, Place> definitions_;
};

}  // namespace compiler
