#include "custom/check/dataflow.hpp"

namespace pyro::custom {

using shader::Access;

Dataflow::Dataflow(const Wiring& wiring) {
  for (size_t step = 0; step < wiring.steps().size(); ++step) {
    const WiredStep& wired = wiring.steps()[step];
    for (const Connection& each : wired.connections) {
      if (each.resource)
        uses_.push_back({step, wired.step->repeat, each.resource->name,
                         shader::accessOf(*wired.module, each.declared)});
    }
  }
}

std::vector<size_t> Dataflow::stepsThat(bool Access::*how, const std::string& resource) const {
  std::vector<size_t> steps;
  for (const Use& use : uses_) {
    if (use.resource == resource && use.access.*how) steps.push_back(use.step);
  }
  return steps;
}

bool Dataflow::reads(const std::string& resource) const {
  return !stepsThat(&Access::reads, resource).empty();
}

int Dataflow::timesWritten(const std::string& resource) const {
  int times = 0;
  for (const Use& use : uses_)
    times += use.resource == resource && use.access.writes ? use.repeats : 0;
  return times;
}

bool Dataflow::isResult(const std::string& resource) const {
  const std::vector<size_t> readers = stepsThat(&Access::reads, resource);
  const std::vector<size_t> writers = stepsThat(&Access::writes, resource);
  return !writers.empty() && (readers.empty() || readers.back() <= writers.back());
}

bool Dataflow::updatesInPlace(const std::string& resource) const {
  const std::vector<size_t> readers = stepsThat(&Access::reads, resource);
  const std::vector<size_t> writers = stepsThat(&Access::writes, resource);
  return !writers.empty() && !readers.empty() && readers.front() <= writers.front();
}

bool Dataflow::modifies(const std::string& resource) const {
  return writes(resource) && std::ranges::count(stepsThat(&Access::reads, resource),
                                                stepsThat(&Access::writes, resource).front()) > 0;
}

bool Dataflow::appendsTo(const std::string& resource) const {
  const std::vector<size_t> appenders = stepsThat(&Access::appends, resource);
  // A later dispatch may sort what was appended.
  return !appenders.empty() && appenders.back() == stepsThat(&Access::writes, resource).back();
}

std::set<std::string> Dataflow::sourcesOf(const std::string& resource) const {
  std::set<std::string> sources{resource};
  for (size_t step = uses_.empty() ? 0 : uses_.back().step + 1; step-- > 0;) {
    const bool contributes = std::ranges::any_of(uses_, [&](const Use& use) {
      return use.step == step && use.access.writes && sources.contains(use.resource);
    });
    for (const Use& use : uses_) {
      if (contributes && use.step == step && use.access.reads) sources.insert(use.resource);
    }
  }
  return sources;
}

}  // namespace pyro::custom
