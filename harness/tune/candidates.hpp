#pragma once

// What is known of one kernel's shapes, while they are searched and when they are confirmed.

#include "tune/kernel_search.hpp"

namespace pyro::tune {

struct Candidate {
  Tuning tuning;
  std::optional<double> searchMs{};
  std::vector<double> finalMs{};
};

// One kernel's search. Its first candidate is the default.
struct Search {
  const Target* target;
  std::vector<Candidate> candidates;
  bool cutShort = false;  // the budget left no time for one of its trials
  std::string defaultFault{};

  // Adds the candidates of stage 0, 1 or 2, from the times of the stages before.
  void widen(size_t stage, bool exhaustive, const gpu::Limits& limits);
  std::vector<Tuning> leaders(size_t count) const;
  // The fastest finalist that beat the default in every fresh process, or else the default.
  const Candidate& winner() const;
};

KernelChoice choiceOf(const Target& target, const Tuning& tuning);

Trial trialOf(TrialKind kind, const std::string& phase, const Case& subject,
              std::vector<KernelChoice> choices);

// Names trials that are compared with one another. If a resumed search finds other rivals, the
// phase is another, so the default is timed again beside them.
std::string phaseOf(std::string_view stage, int round, const std::vector<KernelChoice>& rivals);

}  // namespace pyro::tune
