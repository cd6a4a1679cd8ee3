#include "tune/candidates.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "record/statistics.hpp"

namespace pyro::tune {

using gpu::Tuning;

void Search::propose(const Tuning& tuning, const gpu::Limits& limits) {
  if (target->kernel->fits(tuning, limits) &&
      std::ranges::count(candidates, tuning, &Candidate::tuning) == 0) {
    candidates.push_back({tuning});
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
  const Setup& setup = target.subject.setup;
  return {std::string(target.kernel->name),
          setup.settings.precision,
          setup.grid,
          tuning.group,
          tuning.cells,
          tuning.path};
}

Trial trialOf(TrialKind kind, const std::string& phase, const Case& subject,
              std::vector<KernelChoice> choices) {
  const std::string kernel = kind == TrialKind::kernel ? choices.front().kernel : "";
  return {kind,
          phase,
          subject.name,
          subject.setup.grid,
          subject.setup.settings,
          kernel,
          std::move(choices)};
}

std::string phaseOf(std::string_view stage, int round, const std::vector<KernelChoice>& rivals) {
  const std::string key = codec::list(kernelChoiceCodec()).write(rivals).dump();
  return fmt::format("{} {} of {}", stage, round, hashText(key).substr(0, 6));
}

}  // namespace pyro::tune
