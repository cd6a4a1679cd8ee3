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

}  // namespace

std::vector<Symptom> symptomsIn(const Comparison& comparison) {
  std::vector<Symptom> symptoms;
  for (const CaseComparison& each : comparison.cases) {
    if (!findCase(comparison.baselines, each.name) || !findCase(comparison.fresh, each.name))
      continue;
    if (each.hasOtherRegression)
      symptoms.push_back({.caseName = each.name, .description = join(each.reasons, "; ")});
    for (const auto& [time, judged] : each.times) {
      if (!judged.isSurelySlower) continue;
      const bool namesPass = time.isFrame() && each.blamedPass;
      symptoms.push_back({each.name, time, judged.logRatio,
                          judged.description + (namesPass ? ", most in " + *each.blamedPass : "") +
                              (each.redefined ? "; " + each.reasons.front() : "")});
    }
  }
  return symptoms;
}

Diagnosis diagnose(const Comparison& comparison, const std::vector<Symptom>& sought) {
  const std::vector<Symptom> present = symptomsIn(comparison);
  const auto isSought = [&](const std::string& name, const std::optional<GatedTime>& time) {
    return std::ranges::any_of(
        sought, [&](const Symptom& each) { return each.caseName == name && each.time == time; });
  };
  Diagnosis diagnosis;
  for (const Symptom& symptom : sought) {
    const std::string& name = symptom.caseName;
    const auto result = std::ranges::find(comparison.cases, name, &CaseComparison::name);
    const CaseRecord* record = findCase(comparison.fresh, name);
    if (!record || result == comparison.cases.end()) {
      diagnosis.whyUntestable = "it has no case " + name;
      continue;
    }
    // The time of a case that computes something else says nothing about the right one's.
    const bool isBrokenOtherwise = result->hasOtherRegression && !isSought(name, std::nullopt);
    const auto shown = std::ranges::find_if(present, [&](const Symptom& each) {
      return each.caseName == name && each.time == symptom.time;
    });
    if (shown != present.end() && !isBrokenOtherwise) {
      diagnosis.shown.push_back(*shown);
    } else if (isBrokenOtherwise || !record->isTimed()) {
      diagnosis.whyUntestable = name + ": " + join(result->reasons, "; ");
    } else if (symptom.time && result->times.contains(*symptom.time)) {
      // The whole slowdown stood out from the noise, so a third of it is far from the whole.
      const JudgedTime& judged = result->times.at(*symptom.time);
      const bool isRuledOut =
          result->verdict == Verdict::unchanged || judged.logRatio < symptom.logRatio / 3;
      if (judged.isProbablySlower || !isRuledOut) diagnosis.undecidedCases.push_back(name);
    }
  }
  return diagnosis;
}

}  // namespace pyro
