#include "analysis/compare.hpp"

#include <set>

#include "analysis/case_checks.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "record/figures.hpp"
#include "scenario/document.hpp"

namespace pyro {
namespace {

Json describe(const Measured& measured) {
  return describeCase(measured.record->subject, measured.run->header.scenario.measure);
}

std::vector<std::string> noticesOn(const std::vector<Run>& baselines, const Run& fresh,
                                   bool crossDevice) {
  std::set<std::string> notices;
  std::set<std::string> ids;
  const RunHeader& now = fresh.header;
  for (const Run& baseline : baselines) {
    const RunHeader& old = baseline.header;
    if (!ids.insert(old.id).second)
      throw InputError("{} is given twice as a baseline", baseline.folder.string());
    if (old.device.name != now.device.name && !crossDevice) {
      throw InputError(
          "{} ran on {} and {} on {}; times of different GPU models give no verdict. "
          "--cross-device shows their ratios",
          baseline.folder.string(), old.device.name, fresh.folder.string(), now.device.name);
    }
    if (old.id == now.id) notices.insert("a baseline and the new run are the same run");
    if (old.device.name != now.device.name) {
      notices.insert(fmt::format("the devices differ: {} -> {}", old.device.name, now.device.name));
      continue;
    }
    if (old.driver != now.driver)
      notices.insert(fmt::format("the driver changed: {} -> {}", old.driver, now.driver));
    if (old.device.uuid != now.device.uuid)
      notices.insert("the runs are from different cards of the same model");
    if (old.profile != now.profile) notices.insert("the profile changed");
    if (old.device.minimalLimits != now.device.minimalLimits)
      notices.insert("only one side ran with --minimal-limits");
  }
  if (now.device.isSoftware())
    notices.insert("these are not GPU timings: the device is a software one");
  return {notices.begin(), notices.end()};
}

// For a case that was not ok, or is not now.
void compareStatus(const CaseRecord& before, const CaseRecord* after, CaseComparison& result) {
  const std::string was = nameOf(before.status());
  if (!after)
    return result.add(before.isTimed() ? Verdict::regressed : Verdict::unchanged,
                      "it was " + was + ", and is missing");
  const std::string change = fmt::format("it was {}, and is {}{}", was, nameOf(after->status()),
                                         after->isTimed() ? "" : ": " + after->reason());
  const bool memoryWasHeld = after->setback && after->status() == Status::skipped;
  if (after->isTimed())
    return result.add(before.setback ? Verdict::inconclusive : Verdict::improved, change);
  if (before.isTimed())
    return result.add(memoryWasHeld ? Verdict::inconclusive : Verdict::regressed, change);
  result.add(after->setback || before.status() != after->status() ? Verdict::inconclusive
                                                                  : Verdict::unchanged,
             change);
}

// `before` is not empty.
CaseComparison compareCase(std::vector<Measured> before, const Measured& after,
                           const CompareOptions& options, size_t comparisons) {
  const auto isTimed = [](const Measured& each) { return each.record->isTimed(); };
  if (std::ranges::any_of(before, isTimed)) std::erase_if(before, std::not_fn(isTimed));
  const Measured latest = before.back();
  CaseComparison result{latest.record->subject.name};

  if (after.record) {
    const Json description = describe(after);
    std::erase_if(before, [&](const Measured& each) { return describe(each) != description; });
    if (before.empty()) {
      result.add(Verdict::inconclusive, "its scene or settings changed: " +
                                            join(differences(describe(latest), description)));
      return result;
    }
  }
  if (after.record && after.record->isTimed() && latest.record->isTimed()) {
    if (!options.crossDevice) compareResults(before.back(), after, options, result);
    compareTimes(before, after, options, comparisons, result);
  } else {
    compareStatus(*latest.record, after.record, result);
  }
  if (options.crossDevice) {
    result.verdict = Verdict::inconclusive;
    result.reasons.emplace_back("across devices there is no verdict");
  }
  return result;
}

}  // namespace

Comparison compareRuns(const std::vector<Run>& baselines, const Run& fresh,
                       const CompareOptions& options) {
  Comparison comparison{.options = options,
                        .notices = noticesOn(baselines, fresh, options.crossDevice)};
  std::vector<std::string> names = fresh.header.caseNames;
  std::unordered_map<std::string, std::vector<Measured>> earlier;
  const CaseIndex index(fresh);
  size_t common = 0;
  for (const Run& baseline : baselines) {
    for (const CaseRecord& record : baseline.cases) {
      std::vector<Measured>& runs = earlier[record.subject.name];
      runs.push_back({&baseline, &record});
      if (runs.size() > 1) continue;
      if (index.find(record.subject.name)) {
        ++common;
      } else {
        names.push_back(record.subject.name);
      }
    }
  }
  if (common == 0) {
    throw InputError("{} and {} have no case in common, so nothing was compared",
                     baselines.back().folder.string(), fresh.folder.string());
  }

  for (const std::string& name : names) {
    const Measured after{&fresh, index.find(name)};
    if (earlier.contains(name)) {
      comparison.cases.push_back(
          compareCase(earlier[name], after, options, common * allTimers.size()));
    } else {
      comparison.cases.push_back(
          {.name = name,
           .verdict = Verdict::added,
           .reasons = {"it has no baseline, and is " + nameOf(after.record->status())}});
    }
    comparison.verdict = std::min(comparison.verdict, comparison.cases.back().verdict);
  }
  return comparison;
}

}  // namespace pyro
