#include "explosion/passes/pass.hpp"

#include "base/error.hpp"
#include "explosion/passes/own_passes.hpp"

namespace pyro::explosion {
namespace {

using Passes = std::vector<std::shared_ptr<const Pass>>;

Passes shared(const std::vector<std::vector<Pass>>& lists) {
  Passes passes;
  for (const std::vector<Pass>& list : lists) {
    for (const Pass& pass : list) passes.push_back(std::make_shared<Pass>(pass));
  }
  return passes;
}

const Passes& basicPasses() {
  static const Passes passes = [] {
    Passes all = shared(
        {advectionPasses(), apartPasses(), staggeredPasses(), projectionPasses(), renderPasses()});
    for (const auto& [after, pass] : levelPasses())
      all.insert(std::ranges::find(all, after, &Pass::name) + 1, std::make_shared<Pass>(pass));
    return all;
  }();
  return passes;
}

const Passes& builtInOptimizations() {
  static const Passes passes = shared({optimizations()});
  return passes;
}

void substitute(const std::shared_ptr<const Pass>& optimization, std::vector<PlannedPass>& plan) {
  for (const std::string& name : optimization->replaces) basicPass(name);
  const auto overlaps = [&](const PlannedPass& each) {
    return std::ranges::find_first_of(each.operations, optimization->replaces) !=
           each.operations.end();
  };
  const auto first = std::ranges::find_if(plan, overlaps);
  const auto end = std::find_if_not(first, plan.end(), overlaps);
  if (std::any_of(end, plan.end(), overlaps)) {
    if (end->pass->kernel.isUsers) return;
    throw Error("the pass {} replaces passes that are not consecutive", optimization->name);
  }
  const bool taken =
      std::any_of(first, end, [](const auto& each) { return !each.pass->replaces.empty(); });
  if (first == end || taken) return;

  PlannedPass merged{optimization, {}};
  for (auto each = first; each != end; ++each) merged.operations.push_back(each->pass->name);
  plan.insert(plan.erase(first, end), merged);
}

}  // namespace

std::vector<BoundField> Pass::boundFields() const {
  std::vector<BoundField> fields;
  fields.reserve(reads.size() + writes.size());
  uint32_t next = stage == stage::simulate ? 2 : 1;
  const auto add = [&](const std::string& field, frame::Filter filter, bool isOutput) {
    if (fieldNamed(field).storage != Field::Storage::lastChannel)
      fields.push_back({next++, field, filter, isOutput});
  };
  for (const Input& input : reads) {
    next = std::max(next, input.binding);
    add(input.field, input.filter, false);
  }
  next = std::max(next, outputsAt);
  for (const std::string& field : writes) add(field, frame::Filter::linear, true);
  return fields;
}

std::vector<std::string> Pass::fieldsInBlocks(const Settings& settings) const {
  std::vector<std::string> names(reads.size());
  std::ranges::transform(reads, names.begin(), &Input::field);
  names.insert(names.end(), writes.begin(), writes.end());
  std::erase_if(names,
                [&](const std::string& each) { return !fieldNamed(each).liesInBlocks(settings); });
  return names;
}

const Pass& basicPass(std::string_view name) {
  const auto found = std::ranges::find(basicPasses(), name, &Pass::name);
  if (found == basicPasses().end()) throw Error("no basic pass is named {}", name);
  return **found;
}

Pass basicPass(std::string_view name, const Settings& settings) {
  return settings.isAdaptive() ? inLevels(basicPass(name)) : basicPass(name);
}

const std::vector<std::string>& builtInPassNames() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const Passes* list : {&basicPasses(), &builtInOptimizations()}) {
      for (const auto& pass : *list) {
        if (std::ranges::count(all, pass->name) == 0) all.push_back(pass->name);
      }
    }
    return all;
  }();
  return names;
}

std::vector<std::string> operationsOf(const std::string& builtIn) {
  const auto optimization = std::ranges::find(builtInOptimizations(), builtIn, &Pass::name);
  return optimization == builtInOptimizations().end() ? std::vector{builtIn}
                                                      : (*optimization)->replaces;
}

void applyOnCpu(reference::State& state, std::string_view name) {
  const Pass pass = basicPass(name, state.setup.settings);
  for (const auto part : pass.onCpu) part(state);
}

void stepOnCpu(reference::State& state) {
  ++state.step;
  for (const auto& pass : basicPasses()) {
    if (pass->stage == stage::simulate && pass->enabled(state.setup)) applyOnCpu(state, pass->name);
  }
}

std::vector<PlannedPass> planFrame(const Setup& setup) {
  const Passes& declared = builtInOptimizations();
  std::vector<PlannedPass> plan;
  for (const auto& pass : basicPasses()) {
    if (pass->enabled(setup)) plan.push_back({pass, {pass->name}});
  }
  insertOwnPasses(setup, plan);
  std::for_each(declared.rbegin(), declared.rend(), [&](const auto& pass) {
    if (pass->enabled(setup)) substitute(pass, plan);
  });
  if (!setup.settings.use.empty()) checkInputs(plan);
  for (PlannedPass& planned : plan) {
    if (setup.settings.isAdaptive() && !planned.pass->kernel.isUsers)
      planned.pass = std::make_shared<Pass>(inLevels(*planned.pass));
  }
  return plan;
}

}  // namespace pyro::explosion
