// What is the matter with a bad commit, and whether an earlier one has it too.
#pragma once

#include "analysis/compare.hpp"

namespace pyro {

struct Symptom {
  std::string caseName;
  Aspect aspect;
  std::string description;
  // These two are for a time: which is slower, and by what logarithm.
  GatedTime time{};
  double logRatio = 0;

  bool isLike(const Symptom& other) const {
    return caseName == other.caseName && aspect == other.aspect && time == other.time;
  }
};

struct Diagnosis {
  std::vector<Symptom> shown;
  // If none is shown, the commit is good unless one of these two says otherwise.
  std::vector<std::string> undecidedCases;
  std::optional<std::string> whyUntestable;
  // Those that could not be judged, because only one side has them or their settings changed.
  std::vector<std::string> unmatchedCases{};
};

// All the symptoms of the cases that both sides have. A frame that is surely slower counts even if
// the case's settings changed, since a commit can change those too.
Diagnosis diagnoseBad(const Comparison& comparison);

// The comparison is that of a commit with the good one. Other faults than those that are `sought`
// must have been mended later, and do not make it bad.
Diagnosis diagnose(const Comparison& comparison, const std::vector<Symptom>& sought);

}  // namespace pyro
