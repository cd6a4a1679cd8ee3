#pragma once

#include "shader/instrument.hpp"
#include "shader/instrumenting/editor.hpp"

namespace pyro::shader {

// Says what instructions cost. It must be shown them in their order.
class CostModel {
 public:
  explicit CostModel(const Editor& editor);

  // What any driver would fold or rename away costs nothing.
  Work workOf(const Instruction& each);

 private:
  bool isFolded(const Instruction& each);
  Work workOfFloats(const Instruction& each) const;

  const Editor& editor_;
  std::set<Id> constants_;  // with all that is computed from them alone
};

}  // namespace pyro::shader
