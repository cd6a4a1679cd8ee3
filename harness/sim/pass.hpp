#pragma once

// A frame is a list of passes. The basic ones do one operation each. An optimization is a pass that
// names those it replaces; it is then checked against their CPU reference.

#include <functional>
#include <string_view>
#include <vector>

#include "scenario/scenario.hpp"

namespace pyro::sim {

struct World;

// What a pass can write. The state is allocated, and `verify` compares, according to this.
enum class Data {
  solids,
  predicted,
  velocity,
  scalars,
  burn,
  burnInVelocity,
  curl,
  rhs,
  pressure,
  shadow,
  frame
};

struct Pass {
  std::string_view name;
  std::string_view stage;
  std::vector<std::string_view> replaces{};
  std::vector<Data> writes{};
  std::function<bool(const Setup&)> enabled = [](const Setup&) { return true; };
  std::function<void(World&)> record{};
};

// Each list is in a file of its own under passes/.
std::vector<Pass> fluidPasses();
std::vector<Pass> renderPasses();
std::vector<Pass> optimizations();

struct PlannedPass {
  const Pass* pass = nullptr;
  // The basic passes whose work it does, in order.
  std::vector<std::string_view> operations;
};

// Where two enabled optimizations replace the same pass, the one declared later is used.
std::vector<PlannedPass> planFrame(const Setup& setup);

}  // namespace pyro::sim
