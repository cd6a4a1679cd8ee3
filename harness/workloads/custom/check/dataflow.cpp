#include "custom/check/dataflow.hpp"

namespace pyro::custom {

using shader::Access;

Dataflow::Dataflow(const Wiring& wiring) {
  // The turns of a loop share their declarations.
  std::map<std::pair<const shader::Module*, shader::Slot>, Access> known;
  for (size_t step = 0; step < wiring.steps().size(); ++step) {
    const WiredStep& wired = wiring.steps()[step];
    for (const Use& each : wired.uses) {
      Access access{each.reads, each.writes};
      if (each.declared) {
        const auto [entry, isNew] = known.try_emplace({wired.module, each.declared->slot});
        if (isNew) entry->second = shader::accessOf(*wired.module, *each.declared);
        access = entry->second;
      }
      uses_.push_back({step,
                       wired.step->repeat,
                       each.resource->name,
                       access,
                       each.isVague,
                       {each.offset, each.offset + each.bytes},
                       each.resource->mips > 1});
    }
  }
}

bool Dataflow::mayBeInput(const std::string& resource) const {
  return std::ranges::all_of(uses_,
                             [&](const StepUse& use) {
                               return use.resource != resource || use.isVague || !use.access.writes;
                             }) &&
         writes(resource);
}

std::vector<size_t> Dataflow::stepsThat(bool Access::*how, const std::string& resource) const {
  std::vector<size_t> steps;
  for (const StepUse& use : uses_) {
    if (use.resource == resource && use.access.*how) steps.push_back(use.step);
  }
  return steps;
}

bool Dataflow::reads(const std::string& resource) const {
  return !stepsThat(&Access::reads, resource).empty();
}

int Dataflow::timesWritten(const std::string& resource) const {
  int times = 0;
  for (const StepUse& use : uses_)
    times += use.resource == resource && use.access.writes ? use.repeats : 0;
  return times;
}

bool Dataflow::isResult(const std::string& resource) const {
  // Going backwards, these are the ranges that later steps read or write.
  std::set<std::pair<uint64_t, uint64_t>> later;
  std::set<std::pair<uint64_t, uint64_t>> ofStep;
  size_t step = SIZE_MAX;
  for (size_t i = uses_.size(); i-- > 0;) {
    const StepUse& use = uses_[i];
    if (use.resource != resource || (!use.access.reads && !use.access.writes)) continue;
    if (std::exchange(step, use.step) != use.step) later.merge(std::exchange(ofStep, {}));
    uint64_t covered = use.range.first;
    for (const auto& [first, end] : later)
      covered = first <= covered ? std::max(covered, end) : covered;
    if (use.access.writes && (covered < use.range.second || use.isLevel)) return true;
    ofStep.insert(use.range);
  }
  return false;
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
  for (auto last = uses_.rbegin(); last != uses_.rend();) {
    const auto end = std::find_if(last, uses_.rend(),
                                  [&](const StepUse& use) { return use.step != last->step; });
    const bool contributes = std::any_of(last, end, [&](const StepUse& use) {
      return use.access.writes && sources.contains(use.resource);
    });
    for (; last != end; ++last) {
      if (contributes && last->access.reads) sources.insert(last->resource);
    }
  }
  return sources;
}

}  // namespace pyro::custom
