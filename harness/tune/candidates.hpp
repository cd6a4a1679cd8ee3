// What is known of kernels' shapes, while they are searched and when they are confirmed.
#pragma once

#include "tune/model_search.hpp"
#include "tune/trials.hpp"

namespace pyro::tune {

// A kernel at one precision and grid, with the first case that runs it.
struct Target {
  Kernel kernel;
  Case subject;
  Tuning standard;
};

struct Candidate {
  Point point;
  std::vector<Tuning> shapes;  // one for each target
  std::optional<TrialResult> result{};
  std::vector<TrialResult> finals{};  // one from each fresh process

  std::optional<double> searchMs() const { return result ? result->ms : std::nullopt; }
  // The times of its own kernels in the finals.
  std::vector<double> finalMs() const;
};

// The search of one kernel's shape, or of those of several neighbours. It needs no device.
class Search {
 public:
  Search(const Target& target, const gpu::Limits& limits, uint64_t seed);
  // It combines the finalists of these searches, and starts from their winners.
  Search(const std::vector<Search*>& neighbours, uint64_t seed);

  // Adds up to so many candidates, which it chooses by the results of those before.
  void widen(size_t most);
  // The first candidate, and those that were fastest by their own time or by the frame's. There are
  // none if no shape could be timed.
  std::vector<Candidate*> finalists();
  // Once the finals are over. The first candidate stays unless another makes the frame faster in
  // every process.
  void chooseWinner();
  void choose(const Tuning& shape);
  const Candidate& winner() const { return candidates[winner_]; }
  // The other kernels whose time a finalist has changed in every process.
  std::set<std::string> neighbours() const;

  bool hasTimes() const;
  std::vector<KernelChoice> choicesOf(const Candidate& candidate) const;

  std::vector<const Target*> targets;
  std::vector<Axis> axes;
  std::vector<Candidate> candidates;
  bool cutShort = false;  // the budget left no time for one of its trials
  std::string defaultFault{};

 private:
  std::set<std::string> neighboursOf(const Candidate& finalist) const;

  std::function<std::vector<Tuning>(const Point&)> shapesAt_;
  std::optional<ModelSearch> model_;
  size_t observed_ = 0;
  size_t winner_ = 0;
};

KernelChoice choiceOf(const Target& target, const Tuning& tuning);

Trial trialOf(TrialKind kind, const std::string& phase, const Case& subject,
              std::vector<KernelChoice> choices);

// Names trials that are compared with one another. If a resumed search finds other rivals, the
// phase is another, so the default is timed again beside them.
std::string phaseOf(std::string_view stage, int round, const std::vector<KernelChoice>& rivals);

}  // namespace pyro::tune
