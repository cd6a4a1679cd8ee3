#include "tune/candidates.hpp"

#include <fmt/core.h>
#include <glm/vec2.hpp>

#include <functional>

#include "base/text.hpp"
#include "record/statistics.hpp"

namespace pyro::tune {

namespace {

void propose(Search& search, const Tuning& tuning, const gpu::Limits& limits) {
  if (search.target->kernel.takes(tuning, limits) &&
      std::ranges::count(search.candidates, tuning, &Candidate::tuning) == 0) {
    search.candidates.push_back({tuning});
  }
}

void varyGroups(Search& search, Tuning tuning, const gpu::Limits& limits) {
  for (const glm::ivec3 group : search.target->kernel.space.groups) {
    tuning.group = group;
    propose(search, tuning, limits);
  }
}

void varyCellsAndPaths(Search& search, Tuning tuning, const gpu::Limits& limits) {
  const SearchSpace& space = search.target->kernel.space;
  for (tuning.path = 0; tuning.path < space.paths; ++tuning.path) {
    for (const glm::ivec3 cells : space.cells) {
      tuning.cells = cells;
      propose(search, tuning, limits);
    }
  }
}

// The first `count` that differ in their `trait`.
template <class Trait>
std::vector<Tuning> firstUnlike(const std::vector<Tuning>& ranked, size_t count, Trait trait) {
  std::vector<Tuning> kept;
  for (const Tuning& tuning : ranked) {
    if (kept.size() < count && std::ranges::count(kept, std::invoke(trait, tuning), trait) == 0)
      kept.push_back(tuning);
  }
  return kept;
}

}  // namespace

// Varies the work of a thread, then the group, then the work again. The two best are often near
// twins, so each stage also starts from leaders that are unlike them.
void Search::widen(size_t stage, bool exhaustive, const gpu::Limits& limits) {
  const std::vector<Tuning> ranked = leaders(candidates.size());
  if (stage == 0) {
    varyCellsAndPaths(*this, target->standard, limits);
  } else if (stage == 1) {
    const auto footprint = [](const Tuning& tuning) { return glm::ivec2(tuning.cells); };
    for (const Tuning& tuning : exhaustive ? ranked : leaders(2)) varyGroups(*this, tuning, limits);
    for (const Tuning& tuning : firstUnlike(ranked, 2, footprint))
      varyGroups(*this, tuning, limits);
  } else {
    for (const Tuning& tuning : firstUnlike(ranked, exhaustive ? ranked.size() : 3, &Tuning::group))
      varyCellsAndPaths(*this, tuning, limits);
  }
}

std::vector<Tuning> Search::leaders(size_t count) const {
  std::vector<Candidate> timed = candidates;
  std::erase_if(timed, [](const Candidate& each) { return !each.searchMs; });
  std::ranges::stable_sort(timed, {}, &Candidate::searchMs);
  std::vector<Tuning> tunings;
  for (size_t i = 0; i < std::min(count, timed.size()); ++i) tunings.push_back(timed[i].tuning);
  return tunings;
}

const Candidate& Search::winner() const {
  // A gain below this is a tie, and ties keep the default.
  constexpr double smallestGain = 0.01;
  const Candidate* best = &candidates.front();
  const std::vector<double>& standard = candidates.front().finalMs;
  for (const Candidate& each : candidates) {
    if (standard.size() < 2 || each.finalMs.size() != standard.size()) continue;
    const bool clearlyFaster = median(each.finalMs) < (1 - smallestGain) * median(standard) &&
                               std::ranges::equal(each.finalMs, standard, std::less());
    if (clearlyFaster && median(each.finalMs) < median(best->finalMs)) best = &each;
  }
  return *best;
}

KernelChoice choiceOf(const Target& target, const Tuning& tuning) {
  return {target.kernel.name,  target.subject.precision(),
          target.subject.grid, tuning.group,
          tuning.cells,        tuning.path};
}

Trial trialOf(TrialKind kind, const std::string& phase, const Case& subject,
              std::vector<KernelChoice> choices) {
  const std::string kernel = kind == TrialKind::kernel ? choices.front().kernel : "";
  return {kind, phase, subject.name, subject.grid, subject.settings, kernel, std::move(choices)};
}

std::string phaseOf(std::string_view stage, int round, const std::vector<KernelChoice>& rivals) {
  const std::string key = oneLine(codec::list(kernelChoiceCodec()).write(rivals));
  return fmt::format("{} {} of {}", stage, round, hashText(key).substr(0, 6));
}

}  // namespace pyro::tune
