#include "analysis/compare.hpp"

#include <list>
#include <set>

#include "analysis/case_checks.hpp"
#include "analysis/edited_passes.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "record/compatibility.hpp"
#include "record/figures.hpp"
#include "scenario/document.hpp"

namespace pyro {
namespace {

Json describe(const Measured& measured) {
  const Scenario& scenario = measured.run->header.scenario;
  return describeCase(measured.record->subject, scenario, scenario.measure);
}

void requireSameModel(const Run& baseline, const Run& fresh) {
  if (baseline.header.device.model().isSameAs(fresh.header.device.model())) return;
  throw InputError(
      "{} ran on {} and {} on {}; times of different GPU models give no verdict. --cross-device "
      "shows their ratios",
      baseline.folder.string(), baseline.header.device.name, fresh.folder.string(),
      fresh.header.device.name);
}

std::vector<const Run*> baselinesOf(const Run& fresh, const std::vector<Run>& baselines) {
  std::vector<const Run*> own = pointersTo(baselines);
  std::erase_if(own, [&](const Run* each) {
    return each->header.scenario.name != fresh.header.scenario.name;
  });
  return own;
}

std::set<std::string> noticesOn(const std::vector<const Run*>& baselines, const Run& fresh) {
  std::set<std::string> notices;
  std::set<std::string> ids;
  const RunHeader& now = fresh.header;
  for (const Run* each : baselines) {
    const Run& baseline = *each;
    const RunHeader& old = baseline.header;
    if (!ids.insert(old.id).second)
      throw InputError("{} is given twice as a baseline", baseline.folder.string());
    const bool sameModel = old.device.model().isSameAs(now.device.model());
    if (old.id == now.id) notices.insert("a baseline and the new run are the same run");
    if (old.time > now.time)
      notices.insert(
          fmt::format("the baseline {} is newer than the run that is judged, which comes last",
                      baseline.folder.string()));
    if (const auto change = describeShaderChange(old, now)) notices.insert(*change);
    if (const auto change = describeInputChange(old, now)) notices.insert(*change + " changed");
    if (!sameModel) {
      notices.insert(fmt::format("the devices differ: {} -> {}", old.device.name, now.device.name));
      continue;
    }
    if (old.device.name != now.device.name)
      notices.insert(
          fmt::format("the device's name changed: {} -> {}", old.device.name, now.device.name));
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
  return notices;
}

bool isBroken(const CaseRecord& record) {
  return record.status() == Status::failed || record.status() == Status::diverged;
}

// For a case that was not ok, or is not now.
void compareStatus(const CaseRecord& before, const CaseRecord* after, CaseComparison& result) {
  const std::string was = nameOf(before.status());
  if (!after)
    return result.add(before.isTimed() ? Verdict::regressed : Verdict::unchanged,
                      "it was " + was + ", and is missing", Aspect::status);
  const std::string change = fmt::format("it was {}, and is {}{}", was, nameOf(after->status()),
                                         after->isTimed() ? "" : ": " + after->reason());
  const bool memoryWasHeld = after->transientFailure && after->status() == Status::skipped;
  if (after->isTimed())
    return result.add(before.transientFailure ? Verdict::inconclusive : Verdict::improved, change);
  if (before.isTimed())
    return result.add(memoryWasHeld ? Verdict::inconclusive : Verdict::regressed, change,
                      Aspect::status);
  if (isBroken(*after) && !isBroken(before)) return result.suspect(change);
  result.add(after->transientFailure || before.status() != after->status() ? Verdict::inconclusive
                                                                           : Verdict::unchanged,
             change);
}

// The oldest first, so that small changes add up; but one from the same driver is exact, and leads.
std::vector<Measured> inOrderOfTrust(std::vector<Measured> before, const Measured& after) {
  std::ranges::stable_sort(before, {},
                           [&](const Measured& each) { return !haveSameDriver(each, after); });
  return before;
}

// The times of a changed case say nothing, but results that the change cannot reach still do.
void compareChanged(const Measured& before, const Measured& after, const CompareOptions& options,
                    CaseComparison& result) {
  const MeasureSettings& old = before.run->header.scenario.measure;
  if (describe(before) != describeCase(after.record->subject, after.run->header.scenario, old))
    return;
  if (old.startStep == after.run->header.scenario.measure.startStep)
    compareAccuracy(before, after, result);
  compareOwnErrors(before, after, result);
  compareFrames({before}, after, options, result);
}

// One case of the baselines or the new run.
struct Pairing {
  std::string name;
  Measured after;
  Measured latest{};               // the last baseline that has it, and was ok if any was
  std::vector<Measured> before{};  // the ok ones that ran the same scene and settings
  std::map<std::string, std::string> editedPasses{};
  std::list<CaseRecord> renamedRecords{};  // `before` points to these in place of the stored ones
};

void followEditedPasses(Pairing& pairing) {
  for (Measured& old : pairing.before) {
    std::map<std::string, std::string> names = editedPasses(*old.record, *pairing.after.record);
    if (names.empty()) continue;
    old.record = &pairing.renamedRecords.emplace_back(withPassesRenamed(*old.record, names));
    pairing.editedPasses.merge(names);
  }
}

std::vector<Pairing> pairCases(const std::vector<Run>& baselines, std::span<const Run> fresh) {
  std::vector<Pairing> pairings;
  std::unordered_map<std::string, size_t> slots;
  for (const Run& run : fresh) {
    for (const CaseRecord& record : run.cases) {
      slots[record.subject.name] = pairings.size();
      pairings.push_back({record.subject.name, {&run, &record}});
    }
  }
  for (const Run& baseline : baselines) {
    for (const CaseRecord& record : baseline.cases) {
      const auto [slot, added] = slots.try_emplace(record.subject.name, pairings.size());
      Pairing& pairing =
          added ? pairings.emplace_back(Pairing{record.subject.name, {}}) : pairings[slot->second];
      const Measured old{&baseline, &record};
      if (record.isTimed() || !pairing.latest.record || !pairing.latest.record->isTimed())
        pairing.latest = old;
      if (record.isTimed() && pairing.after.record && describe(old) == describe(pairing.after))
        pairing.before.push_back(old);
    }
  }
  for (Pairing& pairing : pairings) {
    if (pairing.after.run && pairing.after.run->workload().runsPrograms)
      followEditedPasses(pairing);
  }
  return pairings;
}

// A comparison in which nothing could have regressed must not pass.
void refuseEmptyComparison(const std::vector<Pairing>& pairings, const Run& baseline,
                           const Run& fresh) {
  const auto common = std::ranges::find_if(
      pairings, [](const Pairing& each) { return each.after.record && each.latest.record; });
  if (common == pairings.end()) {
    throw InputError("{} and {} have no case in common, so nothing was compared",
                     baseline.folder.string(), fresh.folder.string());
  }
  const auto wasOk = [](const Pairing& each) {
    return each.latest.record && each.latest.record->isTimed();
  };
  if (std::ranges::any_of(pairings, wasOk)) return;
  const CaseRecord& example = *common->latest.record;
  throw InputError("no case of {} is ok, so nothing was compared; {} is {}: {}",
                   baseline.folder.string(), common->name, nameOf(example.status()),
                   example.reason());
}

// Each scenario has its own noise, and all share the risk of a false alarm.
std::map<const Run*, Family> familiesOf(const std::vector<Pairing>& pairings) {
  std::map<const Run*, std::vector<std::vector<Measured>>> timed;
  for (const Pairing& pairing : pairings) {
    if (!pairing.before.empty() && pairing.after.record->isTimed())
      timed[pairing.after.run].emplace_back(pairing.before).push_back(pairing.after);
  }
  std::map<const Run*, Family> families;
  size_t cases = 0;
  size_t comparisons = 0;
  for (const auto& [run, ofRun] : timed) {
    const Family& family = families[run] = familyOf(ofRun, run->workload());
    cases += family.cases;
    comparisons += family.comparisons;
  }
  for (auto& [run, family] : families) {
    family.cases = cases;
    family.comparisons = comparisons;
  }
  return families;
}

CaseComparison compareCase(const Pairing& pairing, const CompareOptions& options,
                           const Family& family) {
  const auto& [name, after, latest, before, edited, renamed] = pairing;
  if (!latest.record) {
    const CaseRecord& added = *after.record;
    const bool broke = added.transientFailure || isBroken(added);
    return {.name = name,
            .verdict = broke ? Verdict::inconclusive : Verdict::added,
            .reasons = {fmt::format("it has no baseline, and is {}{}", nameOf(added.status()),
                                    broke ? ": " + added.reason() : "")},
            .isSuspect = isBroken(added)};
  }
  CaseComparison result{name};
  const auto changes = after.record && before.empty()
                           ? differences(describe(latest), describe(after))
                           : std::vector<std::string>();
  result.redefined = !changes.empty();
  if (result.redefined)
    result.add(Verdict::inconclusive, "its scene or settings changed: " + join(changes));
  if (!latest.record->isTimed() || !after.record || !after.record->isTimed()) {
    compareStatus(*latest.record, after.record, result);
  } else if (!before.empty()) {
    if (!options.crossDevice) {
      const std::vector<Measured> trusted = inOrderOfTrust(before, after);
      compareAccuracy(trusted.front(), after, result);
      compareOwnErrors(trusted.front(), after, result);
      compareFrames(trusted, after, options, result);
      compareOutputs(trusted, after, options, result);
    }
    compareTimes(before, after, options, family, result);
    for (const auto& [old, now] : edited)
      result.add(Verdict::unchanged, fmt::format("{} is taken to be an edit of {}", now, old));
  } else if (!options.crossDevice) {
    compareChanged(latest, after, options, result);
    compareOutputs({latest}, after, options, result);
    compareTimesOfRedefined(latest, after, options, family, result);
  }
  if (options.crossDevice) {
    result.verdict = Verdict::inconclusive;
    result.isSuspect = false;
    result.reasons.emplace_back("across devices there is no verdict");
  }
  return result;
}

std::vector<ClaimComparison> compareClaims(const std::vector<const Run*>& baselines,
                                           const Run& fresh) {
  // A night that counts for only a few cases cannot test most claims.
  const auto fullest = std::ranges::max_element(baselines.rbegin(), baselines.rend(), {},
                                                [](const Run* run) { return run->cases.size(); });
  const auto earlier = baselines.empty() ? std::vector<ClaimResult>() : testClaims(**fullest);
  std::vector<ClaimComparison> claims;
  for (ClaimResult& now : testClaims(fresh)) {
    const auto old = std::ranges::find(earlier, now.claim.text,
                                       [](const ClaimResult& each) { return each.claim.text; });
    const auto before = old == earlier.end() ? std::nullopt : std::optional(old->verdict);
    if (now.isBudget || before.value_or(now.verdict) != now.verdict)
      claims.push_back({std::move(now), before});
  }
  return claims;
}

}  // namespace

void Comparison::addMissing(const std::string& name, const std::string& advice) {
  cases.emplace_back(CaseComparison{name})
      .add(Verdict::regressed, "it is missing" + advice, Aspect::status);
  verdict = Verdict::regressed;
}

std::vector<std::string> Comparison::casesToRetime() const {
  std::vector<std::string> names;
  for (const CaseComparison& each : cases) {
    if (verdict != Verdict::regressed && each.isUnsettled() && each.wantsRounds)
      names.push_back(each.name);
  }
  return names;
}

Comparison compareRuns(const std::vector<Run>& baselines, std::span<const Run> fresh,
                       const CompareOptions& options) {
  Comparison comparison{
      .options = options, .baselines = pointersTo(baselines), .fresh = pointersTo(fresh)};
  for (const Run& baseline : baselines) {
    if (!options.crossDevice) requireSameModel(baseline, fresh.front());
  }
  std::set<std::string> notices;
  for (const Run& run : fresh) notices.merge(noticesOn(baselinesOf(run, baselines), run));
  comparison.notices.assign(notices.begin(), notices.end());

  const std::vector<Pairing> pairings = pairCases(baselines, fresh);
  refuseEmptyComparison(pairings, baselines.back(), fresh.front());
  std::map<const Run*, Family> families = familiesOf(pairings);
  for (const Pairing& pairing : pairings) {
    CaseComparison& result =
        comparison.cases.emplace_back(compareCase(pairing, options, families[pairing.after.run]));
    if (pairing.after.record && !options.crossDevice)
      compareChecks(pairing.latest.record, *pairing.after.record, result);
    comparison.verdict = std::min(comparison.verdict, result.verdict);
  }
  if (options.crossDevice) return comparison;
  for (const Run& run : fresh)
    std::ranges::move(compareClaims(baselinesOf(run, baselines), run),
                      std::back_inserter(comparison.claims));
  for (const ClaimComparison& claim : comparison.claims) {
    if (claim.now.breaksBudget()) comparison.verdict = Verdict::regressed;
  }
  return comparison;
}

}  // namespace pyro
