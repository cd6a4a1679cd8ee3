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
  BaselineLoader(Store& store, const Run& tonight, const Scope& scope, const CaseFlags& edits,
                 const Gate& gate)
      : stored_(store.baseline()),
        model_(tonight.header.device.model()),
        branch_(branchOf(tonight.header.labels)),
        scope_(scope),
        edits_(edits),
        gate_(gate) {}

  Baseline load() {
    const std::vector<StoredNight*> own = findOwnNights();
    for (const Scenario& scenario : scope_.scenarios()) {
      const auto hasIt = [&](const StoredNight* night) { return has(*night, scenario.name); };
      // The trunk takes a scenario for new even if a branch has accepted it.
      if (std::ranges::none_of(own, hasIt) && !(baseline_.isAccepted && branch_.empty()))
        borrow(scenario.name);
    }
    std::vector<CaseList*> lists;
    for (StoredNight* night : own) lists.push_back(&night->cases);
    // Another branch's baseline is edited for tonight only.
    for (Baseline::Loan& loan : baseline_.loans) lists.push_back(&loan.cases);
    edits_.editBaseline(lists);

    for (const StoredNight* night : own) add(night->folder, night->cases);
    for (const Run& run : baseline_.runs) {
      for (const CaseRecord& record : run.cases) ++baseline_.ownNights[record.subject.name];
    }
    for (const Baseline::Loan& loan : baseline_.loans) add(loan.folder, loan.cases);
    if (!leftOut_.empty()) {
      baseline_.notices.push_back(
          fmt::format("{} of the baseline did not run, because of --filter or --shard",
                      counted(leftOut_.size(), "case")));
    }
    return std::move(baseline_);
  }

 private:
  bool isOfScope(const ListedCase& listed) const {
    return scope_.hasScenario(edits_.presentOf(listed).scenario);
  }

  bool has(const StoredNight& night, const std::string& scenario) const {
    return std::ranges::any_of(night.cases, [&](const ListedCase& each) {
      return edits_.presentOf(each).scenario == scenario;
    });
  }

  // Those of tonight's scenarios, and of the others that ran in one suite with them.
  std::vector<StoredNight*> findOwnNights() {
    std::set<std::string> suites;
    std::set<std::string> scenarios;
    for (const StoredNight& night : stored_) {
      if (!night.fault.empty()) skip(night.folder, night.fault);
      if (night.isOf(model_, branch_) &&
          std::ranges::any_of(night.cases, [&](const ListedCase& each) { return isOfScope(each); }))
        suites.insert(night.suite);
    }
    baseline_.isAccepted = !suites.empty();
    for (const StoredNight& night : stored_) {
      if (!night.isOf(model_, branch_) || !suites.contains(night.suite)) continue;
      for (const ListedCase& each : night.cases) scenarios.insert(each.scenario);
    }
    std::vector<StoredNight*> own;
    for (StoredNight& night : stored_) {
      const auto isWanted = [&](const ListedCase& each) {
        return scenarios.contains(each.scenario);
      };
      if (night.isOf(model_, branch_) && std::ranges::any_of(night.cases, isWanted))
        own.push_back(&night);
    }
    return own;
  }

  // From the trunk, or else from the branch with the oldest baseline. With --cross-device, another
  // GPU model's will do.
  void borrow(const std::string& scenario) {
    const auto rankOf = [&](const StoredNight& night) {
      return std::pair(!night.model.isSameAs(model_), !night.branch.empty());
    };
    const StoredNight* lender = nullptr;
    for (const StoredNight& night : stored_) {
      const bool mayLend =
          night.model.isSameAs(model_) || (gate_.allowsOtherModels() && !baseline_.isAccepted);
      if (mayLend && has(night, scenario) && (!lender || rankOf(night) < rankOf(*lender)))
        lender = &night;
    }
    if (!lender) return;
    for (const StoredNight& night : stored_) {
      if (!night.isOf(lender->model, lender->branch) || !has(night, scenario)) continue;
      std::erase_if(
          baseline_.loans.emplace_back(Baseline::Loan{night.folder, night.cases}).cases,
          [&](const ListedCase& each) { return edits_.presentOf(each).scenario != scenario; });
    }
    baseline_.borrowedScenarios.insert(scenario);
    const std::string notice =
        fmt::format("a baseline is that of {}, which this night does not change",
                    describeBranch(lender->branch));
    if (std::ranges::count(baseline_.notices, notice) == 0) baseline_.notices.push_back(notice);
  }

  void add(const Path& night, CaseList cases) {
    for (const ListedCase& each : cases) {
      if (!scope_.covers(each))
        (scope_.hasScenario(each.scenario) ? leftOut_ : baseline_.absentCases).insert(each.name);
    }
    std::erase_if(cases, [&](const ListedCase& each) { return !scope_.covers(each); });
    if (cases.empty()) return;
    try {
      std::vector<Run> runs = withListedCases(loadFinishedRun(night, findWorkload), cases);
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

  void skip(const Path& night, const std::string& fault) {
    baseline_.skipped.push_back(fmt::format("{} is skipped: {}", night.string(), fault));
  }

  std::vector<StoredNight>& stored_;
  GpuModel model_;
  std::string branch_;
  const Scope& scope_;
  const CaseFlags& edits_;
  const Gate& gate_;
  std::set<std::string> leftOut_;
  Baseline baseline_;
};

std::string describeModel(const GpuModel& model) {
  return model.vendorId ? fmt::format("{} [{:04x}:{:04x}]", model.name, *model.vendorId,
                                      model.deviceId.value_or(0))
                        : model.name;
}

}  // namespace

Scope::Scope(const std::vector<Run>& tonight, const std::vector<Scenario>& given)
    : filter_(parseFilter(tonight.front().header.filter)),
      isWhole_(tonight.front().header.filter.empty() && !tonight.front().header.shard) {
  for (const Run& run : tonight) scenarios_.push_back(run.header.scenario);
  for (const Scenario& scenario : given) {
    if (given.size() > 1 && !hasScenario(scenario.name)) scenarios_.push_back(scenario);
  }
  for (const Scenario& scenario : scenarios_) {
    for (const Case& subject : expandCases(scenario)) notChosen_.insert(subject.name);
  }
  for (const Run& run : tonight) {
    for (const std::string& name : run.header.caseNames) notChosen_.erase(name);
  }
}

bool Scope::hasScenario(const std::string& name) const {
  return std::ranges::count(scenarios_, name, &Scenario::name) > 0;
}

bool Scope::covers(const ListedCase& listed) const {
  return hasScenario(listed.scenario) && filter_(listed.name) && !notChosen_.contains(listed.name);
}

void requireBaselineFor(Store& store, const GpuModel& model) {
  std::set<std::string> others;
  for (const StoredNight& night : store.baseline()) {
    if (night.isOf(model, night.branch)) return;
    if (night.fault.empty()) others.insert(describeModel(night.model));
  }
  if (others.empty()) return;
  throw InputError(
      "the store has a baseline for {}, and none for {}; times of different GPU models give no "
      "verdict. Run once with --accept on this one, or with --cross-device for their ratios",
      join({others.begin(), others.end()}), describeModel(model));
}

Baseline loadBaseline(Store& store, const Run& tonight, const Scope& scope, const CaseFlags& edits,
                      const Gate& gate) {
  return BaselineLoader(store, tonight, scope, edits, gate).load();
}

}  // namespace pyro::cli
