#include "analysis/symptoms.hpp"

#include "base/text.hpp"

namespace pyro {
namespace {

const CaseRecord* findCase(const std::vector<const Run*>& runs, const std::string& name) {
  for (const Run* run : runs) {
    const auto found = std::ranges::find(run->cases, name,
                                         [](const CaseRecord& each) { return each.subject.name; });
    if (found != run->cases.end()) return &*found;
  }
  return nullptr;
}

bool isOnBothSides(const Comparison& comparison, const std::string& name) {
  return findCase(comparison.baselines, name) && findCase(comparison.fresh, name);
}

std::vector<Symptom> symptomsOf(const CaseComparison& result) {
  std::vector<Symptom> symptoms;
  for (const Aspect aspect : result.regressedIn) {
    if (aspect != Aspect::time)
      symptoms.push_back({result.name, aspect, join(result.reasons, "; ")});
  }
  for (const auto& [time, judged] : result.times) {
    if (!judged.isSurelySlower) continue;
    std::string description = judged.description;
    if (time.isFrame() && result.blamedPass) description += ", most in " + *result.blamedPass;
    if (result.redefined) description += "; " + result.reasons.front();
    symptoms.push_back({result.name, Aspect::time, description, time, judged.logRatio});
  }
  return symptoms;
}

// The whole slowdown stood out from the noise, so a third of it is far from the whole.
bool leavesOpen(const CaseComparison& result, const Symptom& slowdown) {
  if (!result.times.contains(slowdown.time)) return false;
  const JudgedTime& judged = result.times.at(slowdown.time);
  return judged.isProbablySlower ||
         (result.verdict != Verdict::unchanged && judged.logRatio >= slowdown.logRatio / 3);
}

}  // namespace

Diagnosis diagnoseBad(const Comparison& comparison) {
  Diagnosis diagnosis;
  for (const CaseComparison& each : comparison.cases) {
    const bool isMatched = isOnBothSides(comparison, each.name);
    if (isMatched) std::ranges::move(symptomsOf(each), std::back_inserter(diagnosis.shown));
    if (!isMatched || each.redefined) diagnosis.unmatchedCases.push_back(each.name);
    if (each.wantsRounds) diagnosis.undecidedCases.push_back(each.name);
  }
  return diagnosis;
}

Diagnosis diagnose(const Comparison& comparison, const std::vector<Symptom>& sought) {
  Diagnosis diagnosis;
  for (const Symptom& symptom : sought) {
    const std::string& name = symptom.caseName;
    if (!isOnBothSides(comparison, name)) {
      diagnosis.whyUntestable = "it has no case " + name;
      continue;
    }
    const CaseComparison& result =
        *std::ranges::find(comparison.cases, name, &CaseComparison::name);
    const std::vector<Symptom> present = symptomsOf(result);
    const auto shown =
        std::ranges::find_if(present, [&](const Symptom& each) { return each.isLike(symptom); });
    // The time of a case that computes something else says nothing about the right one's, and the
    // results of one with other settings say nothing either.
    const bool isMisleading =
        symptom.aspect == Aspect::time      ? result.regressedIn.contains(Aspect::results)
        : symptom.aspect == Aspect::results ? result.redefined && shown == present.end()
                                            : false;
    if (shown != present.end() && !isMisleading) {
      diagnosis.shown.push_back(*shown);
    } else if (isMisleading || !findCase(comparison.fresh, name)->isTimed()) {
      diagnosis.whyUntestable = name + ": " + join(result.reasons, "; ");
    } else if (symptom.aspect == Aspect::time && leavesOpen(result, symptom)) {
      diagnosis.undecidedCases.push_back(name);
    }
  }
  return diagnosis;
}

}  // namespace pyro
