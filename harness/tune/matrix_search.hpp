// The search for a workload's fastest variant, at each of its sizes.
#pragma once

#include "record/statistics.hpp"
#include "tune/variant_trials.hpp"

namespace pyro::tune {

struct MatrixPlan {
  int rounds;  // fresh processes for the finalists
  uint64_t seed;
  size_t mostTrials;  // of the search, for all the sizes together
};

struct TriedVariant {
  Point point;
  std::string name;
  TrialResult result;

  bool isRight() const { return result.outcome == Outcome::ok && result.ms; }
  // Its time, if it was right or was dropped for being slow.
  std::optional<double> usableMs() const {
    return isRight() || result.outcome == Outcome::dropped ? result.ms : std::nullopt;
  }
};

struct Finalist {
  Point point;
  std::string name;
  double ms = 0;
  std::optional<Figure>
      speedup{};  // over the first finalist, which is the first variant that is right
  bool isConfirmed = false;
};

struct ProblemTuning {
  const Problem* problem;
  std::vector<TriedVariant> tried{};  // in the order of their trials
  bool isComplete = false;            // no variant is left
  std::vector<Finalist> finalists{};  // none if no variant is right
  size_t winner = 0;  // the first finalist, unless another is confirmed to be faster
  // Why variants that match the first still cannot win, if that is so.
  std::string doubt{};

  const Finalist& chosen() const { return finalists[winner]; }
};

// One choice on the tuned axes, for all the sizes.
struct Compromise {
  std::vector<Point> points;      // for each size
  std::vector<double> slowdowns;  // for each size, as a ratio to its winner's time
};

struct MatrixTuning {
  std::vector<ProblemTuning> problems;
  // Of the finalists of several sizes, the one that loses least in the geometric mean.
  // Nothing unless one of them is right at every size.
  std::optional<Compromise> compromise{};
};

MatrixTuning tuneMatrix(VariantTrials& trials, const VariantSpace& space, const MatrixPlan& plan);

}  // namespace pyro::tune
