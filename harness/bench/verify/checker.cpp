#include "bench/verify/checker.hpp"

#include <glm/vector_relational.hpp>

#include "bench/survey.hpp"

namespace pyro::bench {
namespace {

// The next path, the cells that differ on most axes, and the smallest group, which makes the most
// borders.
gpu::Tuning unlike(const gpu::Tuning& standard, const gpu::Kernel& kernel) {
  const auto unlikeness = [&](glm::ivec3 cells) {
    const glm::ivec3 differs(glm::notEqual(cells, standard.cells));
    const glm::ivec3 several(glm::greaterThan(cells, glm::ivec3(1)));
    return std::pair(several.x + several.z + 2 * differs.y, differs.x + differs.z);
  };
  return {std::ranges::min(kernel.space.groups, {}, cellCount),
          std::ranges::max(kernel.space.cells, {}, unlikeness),
          (standard.path + 1) % kernel.space.paths};
}

}  // namespace

CheckResult Checker::run(const Check& check) {
  const auto note = [&](const gpu::Dispatch& dispatch) {
    const std::string& file =
        device_.shaders().find(dispatch.kernel->shader, dispatch.formats).fileName;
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

std::unique_ptr<sim::Simulation> Checker::simulation(const Setup& setup, Shapes shapes) {
  gpu::Tunings tunings = tuningsOf_(setup);
  if (shapes == Shapes::other) {
    for (const gpu::Dispatch& dispatch : kernelsOf(device_, setup)) {
      const gpu::Kernel& kernel = *dispatch.kernel;
      if (kernel.space.groups.empty()) continue;
      tunings[std::string(kernel.name)] =
          unlike(kernel.defaultTuning(dispatch.formats.halfFields, device_.info().limits), kernel);
    }
  }
  return std::make_unique<sim::Simulation>(device_, setup, sim::Output::frameAndRadiance, tunings);
}

void Checker::forgetKernels() {
  // If one of them crashes, it does so while it is still known.
  device_.stream().finish();
  shaders_.clear();
}

double Checker::filterError() const {
  return 3 * std::ldexp(1.0, -std::min(device_.info().limits.filterBits, 8));
}

}  // namespace pyro::bench
