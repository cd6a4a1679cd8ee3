// What is the matter with a bad commit, and whether an earlier one has it too.
#pragma once

#include "analysis/compare.hpp"

namespace pyro {

struct Symptom {
  std::string caseName;
  // A time that is slower, by this logarithm. Without one, the case's results are wrong.
  std::optional<GatedTime> time{};
  double logRatio = 0;
  std::string description{};
};

// Those of the cases that both sides have. A frame that is surely slower counts even if the case's
// settings changed, since a commit can change those too.
std::vector<Symptom> symptomsIn(const Comparison& comparison);

struct Diagnosis {
  std::vector<Symptom> shown;
  // If none is shown, the commit is good unless one of these two says otherwise.
  std::vector<std::string> undecidedCases;
  std::optional<std::string> whyUntestable;
};

// The comparison is that of a commit with the good one. Other faults than those that are `sought`
// must have been mended later, and do not make it bad.
Diagnosis diagnose(const Comparison& comparison, const std::vector<Symptom>& sought);

}  // namespace pyro
