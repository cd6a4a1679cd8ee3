#include "cli/baseline.hpp"

#include "base/error.hpp"
#include "base/filter.hpp"
#include "base/text.hpp"
#include "cli/workloads.hpp"
#include "record/folder.hpp"
#include "record/series.hpp"

namespace pyro::cli {
namespace {

class BaselineLoader {
 public:
  BaselineLoader(Store& store, const std::vector<Run>& tonight, const CaseFlags& edits,
                 const Gate& gate)
      : stored_(store.baseline()), tonight_(tonight), edits_(edits), gate_(gate) {}

  Baseline load() {
    for (const StoredNight& night : stored_) {
      if (!night.fault.empty()) skip(night, night.fault);
    }
    const GpuModel model = tonight_.front().header.device.model();
    const std::string branch = branchOf(tonight_.front().header.labels);
    for (const StoredNight* night : edited(stored_, model, branch)) {
      baseline_.isAccepted = baseline_.isAccepted || hasTonightsScenario(*night);
      add(*night, night->cases);
    }
    for (const Run& run : baseline_.runs) {
      for (const CaseRecord& record : run.cases) ++baseline_.ownNights[record.subject.name];
    }
    if (const StoredNight* lender = findLender(model, branch))
      borrowFrom(lender->model, lender->branch);
    if (!leftOut_.empty()) {
      baseline_.notices.push_back(
          fmt::format("{} of the baseline did not run, because of --filter or --shard",
                      counted(leftOut_.size(), "case")));
    }
    return std::move(baseline_);
  }

 private:
  bool isTonights(const ListedCase& listed) const {
    return std::ranges::any_of(
        tonight_, [&](const Run& run) { return run.header.scenario.name == listed.scenario; });
  }

  bool hasTonightsScenario(const StoredNight& night) const {
    return std::ranges::any_of(night.cases,
                               [&](const ListedCase& each) { return isTonights(each); });
  }

  std::vector<StoredNight*> edited(std::vector<StoredNight>& all, const GpuModel& model,
                                   const std::string& branch, bool takesEdits = true) const {
    std::vector<StoredNight*> nights;
    std::vector<CaseList*> lists;
    for (StoredNight& night : all) {
      if (night.isOf(model, branch)) lists.push_back(&nights.emplace_back(&night)->cases);
    }
    if (takesEdits) edits_.editBaseline(lists);
    return nights;
  }

  // A night of the baseline that serves where tonight's branch has none. That is the trunk's. A
  // branch that has none at all also takes another's, and with --cross-device another model's.
  const StoredNight* findLender(const GpuModel& model, const std::string& branch) const {
    const auto rankOf = [&](const StoredNight& night) {
      return std::pair(!night.model.isSameAs(model), !night.branch.empty());
    };
    const StoredNight* best = nullptr;
    for (const StoredNight& night : stored_) {
      const auto [isOtherModel, isBranch] = rankOf(night);
      const bool mayLend = isOtherModel
                               ? !baseline_.isAccepted && gate_.allowsOtherModels()
                               : night.branch != branch && !(baseline_.isAccepted && isBranch);
      // A scenario that was renamed is not yet known by its name.
      const bool isOfUse = hasTonightsScenario(night) || (!edits_.isEmpty() && !isBranch);
      if (night.fault.empty() && mayLend && isOfUse && (!best || rankOf(night) < rankOf(*best)))
        best = &night;
    }
    return best;
  }

  void borrowFrom(const GpuModel& model, const std::string& branch) {
    std::set<std::string> running;
    for (const Run& run : tonight_)
      running.insert(run.header.caseNames.begin(), run.header.caseNames.end());
    const size_t before = baseline_.runs.size();
    // Another branch's baseline is edited for tonight only.
    std::vector<StoredNight> copies = stored_;
    for (const StoredNight* night : edited(copies, model, branch, !baseline_.isAccepted)) {
      CaseList cases = night->cases;
      std::erase_if(cases, [&](const ListedCase& each) {
        return baseline_.ownNights.contains(each.name) ||
               (baseline_.isAccepted && !running.contains(each.name));
      });
      add(*night, cases);
    }
    if (baseline_.runs.size() > before) {
      baseline_.notices.push_back(
          fmt::format("{} is that of {}, which this night does not change",
                      baseline_.isAccepted ? "the baseline of some cases" : "the baseline",
                      describeBranch(branch)));
    }
  }

  void add(const StoredNight& night, CaseList cases) {
    for (const ListedCase& each : cases) {
      if (isTonights(each) && !isInScope_(each)) leftOut_.insert(each.name);
    }
    std::erase_if(cases, std::not_fn(isInScope_));
    if (cases.empty()) return;
    try {
      std::vector<Run> runs = withListedCases(loadFinishedRun(night.folder, findWorkload), cases);
      for (const Run& run : runs) {
        for (const CaseRecord& record : run.cases) {
          const auto fault = gate_.options().frames ? fileFault(run.folder, record) : std::nullopt;
          if (fault) return skip(night, *fault);
        }
      }
      std::ranges::move(runs, std::back_inserter(baseline_.runs));
    } catch (const InputError& error) {
      skip(night, error.what());
    }
  }

  void skip(const StoredNight& night, const std::string& fault) {
    baseline_.skipped.push_back(fmt::format("{} is skipped: {}", night.folder.string(), fault));
  }

  std::vector<StoredNight>& stored_;
  const std::vector<Run>& tonight_;
  const CaseFlags& edits_;
  const Gate& gate_;
  std::function<bool(const ListedCase&)> isInScope_ = scopeOf(tonight_);
  std::set<std::string> leftOut_;
  Baseline baseline_;
};

}  // namespace

std::function<bool(const ListedCase&)> scopeOf(const std::vector<Run>& tonight) {
  std::map<std::string, Filter> filters;  // by scenario
  std::set<std::string> notChosen;
  for (const Run& run : tonight) {
    filters[run.header.scenario.name] = parseFilter(run.header.filter);
    for (const Case& subject : expandCases(run.header.scenario)) notChosen.insert(subject.name);
    for (const std::string& name : run.header.caseNames) notChosen.erase(name);
  }
  return [filters, notChosen](const ListedCase& listed) {
    return filters.contains(listed.scenario) && filters.at(listed.scenario)(listed.name) &&
           !notChosen.contains(listed.name);
  };
}

void requireBaselineFor(Store& store, const GpuModel& model) {
  std::set<std::string> others;
  for (const StoredNight& night : store.baseline()) {
    if (night.isOf(model, night.branch)) return;
    if (night.fault.empty()) others.insert(night.model.name);
  }
  if (others.empty()) return;
  throw InputError(
      "the store has a baseline for {}, and none for {}; times of different GPU models give no "
      "verdict. Run once with --accept on this one, or with --cross-device for their ratios",
      join({others.begin(), others.end()}), model.name);
}

Baseline loadBaseline(Store& store, const std::vector<Run>& tonight, const CaseFlags& edits,
                      const Gate& gate) {
  return BaselineLoader(store, tonight, edits, gate).load();
}

}  // namespace pyro::cli
