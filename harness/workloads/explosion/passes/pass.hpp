// A frame is a list of passes. The basic ones do one operation each. An optimization is a pass that
// names those it replaces; it is then checked against their CPU reference.
#pragma once

#include <memory>

#include "explosion/launch/launcher.hpp"
#include "explosion/reference/state.hpp"
#include "explosion/world/fields.hpp"

namespace pyro::explosion {

struct World;

// A field that a pass reads, and how its samples are filtered.
struct Input {
  Input(const char* name, frame::Filter how = frame::Filter::linear) : field(name), filter(how) {}
  // It lies at this binding, and not at the one after the input before it.
  Input at(uint32_t place) && {
    binding = place;
    return std::move(*this);
  }

  std::string field;
  frame::Filter filter;
  uint32_t binding = 0;
};

struct BoundField {
  uint32_t binding;
  std::string field;
  frame::Filter filter;
  bool isOutput;
};

// Something that makes a right kernel's results differ from the reference's. It gives the error,
// relative to the largest value. `filterError` is Checker::filterError(). See errors.hpp.
using ErrorSource = double (*)(const Setup& setup, double filterError);

struct Pass {
  std::string name;
  std::string_view stage = stage::simulate;
  std::vector<std::string> replaces{};
  std::function<bool(const Setup&)> enabled = [](const Setup&) { return true; };
  // The kernel's bindings are the scene, the faces if it simulates, these inputs and these outputs.
  // A field that is written and not read is changed in place.
  std::vector<Input> reads{};
  std::vector<std::string> writes{};
  // The binding of the first output, if that is not the one after the last input.
  uint32_t outputsAt = 0;
  // These three are for a basic pass. The functions do its work on the CPU, in their order.
  std::vector<void (*)(reference::State&)> onCpu{};
  // What it may lose beyond the rounding of its stores.
  std::vector<ErrorSource> errors{};
  // Its decisions that rounding may tip.
  std::vector<reference::Tie> ties{};
  // It gets a thread for each cell of the first field that it writes, or of its active blocks.
  Kernel kernel{};
  // Its push constants, if they are not a StepParams.
  std::function<Params(const World&)> params{};
  // For a kernel that covers only part of the grid, or takes switches.
  std::function<void(const World&, Launch&)> adjust{};
  // In place of the kernel, for a pass that loops.
  std::function<void(World&)> record{};
  // Fields that it reads, and yet changes in place.
  std::vector<std::string> inPlace{};

  bool readsField(std::string_view field) const {
    return std::ranges::count(reads, field, &Input::field) > 0;
  }
  bool writesField(std::string_view field) const { return std::ranges::count(writes, field) > 0; }
  // Its inputs and then its outputs, but for a field that is only a channel of another.
  std::vector<BoundField> boundFields() const;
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
// The further basic passes of an adaptive velocity, each with the name of the pass that it follows.
std::vector<std::pair<std::string, Pass>> levelPasses();
// The form that a built-in pass takes with an adaptive velocity. Most passes stay as they are.
Pass inLevels(Pass pass);

// Fails if there is none.
const Pass& basicPass(std::string_view name);
// In the form that these settings need.
Pass basicPass(std::string_view name, const Settings& settings);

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

// Does the work of the basic pass of this name on the CPU.
void applyOnCpu(reference::State& state, std::string_view name);
// Does a whole step so.
void stepOnCpu(reference::State& state);

// Records the pass, under whatever label the stream has.
void launchPass(World& world, const Pass& pass);

}  // namespace pyro::explosion
