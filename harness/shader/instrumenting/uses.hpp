// What becomes of a value that is loaded. HLSL evaluates both sides of `?:` and `&&`, and so does
// WGSL's select(). So in `i < n ? s[i] : 0`, the load happens for every i. What is loaded only to
// be dropped is no fault.
#pragma once

#include "shader/instrumenting/editor.hpp"

namespace pyro::shader {

// A value is used only if the condition is as stated.
struct Guard {
  Id condition;
  bool value;
  const Instruction* choice;  // which drops it otherwise

  bool operator==(const Guard& other) const {
    return condition == other.condition && value == other.value;
  }
};

// Its instructions are those of the editor's body.
class Uses {
 public:
  explicit Uses(const Editor& editor);

  struct Guarded {
    std::vector<Guard> guards;
    // All their conditions are known before this instruction. It is the load, or follows in its
    // block.
    const Instruction* knownAt;
  };
  Guarded guardsOf(const Instruction& load) const;

  // A bit for each of the first 64 bytes of its result that is surely computed with or written out.
  uint64_t usedBytesOf(const Instruction& load) const;

 private:
  std::vector<Guard> guardsBefore(const Instruction& user, Id value) const;
  std::vector<Guard> guardsOfBranch(const Instruction& branch) const;
  Id scalarBehind(Id condition) const;

  const Editor& editor_;
  std::map<Id, const Instruction*> sources_;
  std::map<Id, std::vector<const Instruction*>> users_;
  std::map<Id, std::vector<Guard>> guards_;
};

}  // namespace pyro::shader
