#include "workload/checker.hpp"

#include <glm/vector_relational.hpp>

namespace pyro {
Tunings tuningsOf(const std::vector<KernelChoice>& choices) {
  Tunings tunings;
  for (const KernelChoice& choice : choices)
    tunings[choice.kernel] = {choice.group, choice.cells, choice.path};
  return tunings;
}

Tunings tuningsFor(const std::optional<Profile>& profile, Precision precision, Grid grid) {
  return profile ? tuningsOf(profile->choicesFor(precision, grid)) : Tunings();
}

CheckResult Checker::run(const Check& check) {
  const auto note = [&](const frame::Command& command) {
    const auto* dispatch = std::get_if<frame::Dispatch>(&command.operation);
    if (!dispatch) return true;
    const std::string& file = dispatch->module->fileName;
    if (std::ranges::count(shaders_, file) > 0) return true;
    shaders_.push_back(file);
    if (listener_) listener_(shaders_);
    return true;
  };
  shaders_.clear();
  Measurement measured;
  device_.stream().watched(note, [&] { measured = check.measure(*this); });
  CheckResult result{.name = check.fullName(),
                     .bound = measured.bound,
                     .shaders = shaders_,
                     .knownAnswer = check.knownAnswer};
  if (shaders_.empty()) {
    result.fault = "it ran no kernel";
  } else if (!std::isfinite(measured.error)) {
    result.fault = "a value is NaN or infinite, or should be 0";
  } else {
    result.error = measured.error;
  }
  return result;
}

void Checker::forgetKernels() {
  // If one of them crashes, it does so while it is still known.
  device_.stream().finish();
  shaders_.clear();
}

double Checker::filterError() const {
  return 3 * std::ldexp(1.0, -std::min(device_.info().limits.filterBits, 8));
}

}  // namespace pyro
