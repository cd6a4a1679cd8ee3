// A frame is a list of passes. The basic ones do one operation each. An optimization is a pass that
// names those it replaces; it is then checked against their CPU reference.
#pragma once

#include <memory>

#include "explosion/launch/launcher.hpp"
#include "explosion/world/fields.hpp"

namespace pyro::explosion {

struct World;

// A field that a pass reads, and how its samples are filtered.
struct Input {
  Input(const char* name, gpu::Filter how = gpu::Filter::linear) : field(name), filter(how) {}

  std::string field;
  gpu::Filter filter;
};

struct Pass {
  std::string name;
  std::string_view stage = stage::simulate;
  std::vector<std::string> replaces{};
  std::function<bool(const Setup&)> enabled = [](const Setup&) { return true; };
  // The kernel's bindings are the scene, the faces if it simulates, these inputs and these outputs.
  // A field that is written and not read is changed in place.
  std::vector<Input> reads{};
  std::vector<std::string> writes{};
  // It gets a thread for each cell of the first field that it writes, or of its active blocks.
  gpu::Kernel kernel{};
  // Its push constants, if they are not a StepParams.
  std::function<gpu::Params(const World&)> params{};
  // For a kernel that covers only part of the grid, or takes switches.
  std::function<void(const World&, gpu::Dispatch&)> adjust{};
  // In place of the kernel, for a pass that loops.
  std::function<void(World&)> record{};
  // Fields that it reads, and yet changes in place.
  std::vector<std::string> inPlace{};

  bool readsField(std::string_view field) const {
    return std::ranges::count(reads, field, &Input::field) > 0;
  }
  bool writesField(std::string_view field) const { return std::ranges::count(writes, field) > 0; }
  // Of its inputs and then its outputs. The kernel's source table is that of the first, and its own
  // that of the last.
  std::vector<std::string> fieldsInBlocks(const Settings& settings) const;
};

// The basic passes, in the order of a frame, and then the optimizations.
std::vector<Pass> advectionPasses();
std::vector<Pass> apartPasses();
std::vector<Pass> staggeredPasses();
std::vector<Pass> projectionPasses();
std::vector<Pass> renderPasses();
std::vector<Pass> optimizations();

// Fails if there is none.
const Pass& basicPass(std::string_view name);

// Of all the lists, each once.
const std::vector<std::string>& builtInPassNames();
// The basic passes that a built-in pass stands for.
std::vector<std::string> operationsOf(const std::string& builtIn);

struct PlannedPass {
  std::shared_ptr<const Pass> pass;
  // The basic passes whose work it does, in order.
  std::vector<std::string> operations;

  bool does(std::initializer_list<std::string_view> any) const {
    return std::ranges::find_first_of(operations, any) != operations.end();
  }
};

// Where two enabled optimizations replace the same pass, the one declared later is used. One that
// would overlap or span a pass of the scenario's own is left out. Fails if such a pass has no
// place.
std::vector<PlannedPass> planFrame(const Setup& setup);

// Records the pass, under whatever label the stream has.
void launchPass(World& world, const Pass& pass);

}  // namespace pyro::explosion
