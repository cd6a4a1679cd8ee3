#include "cli/pull_request.hpp"

#include "base/text.hpp"
#include "cli/console.hpp"

namespace pyro::cli {

PullRequest::PullRequest(const std::string& base, const SideFlags& flags)
    : flags_(flags),
      base_(repository_.mergeBaseWithHead(base)),
      subject_(fmt::format("{}{} against the merge base {}", git::shortName(head_),
                           isDirty_ ? " with uncommitted changes" : "", git::shortName(base_))) {
  warn("comparing " + subject_);
  if (isDirty_)
    notices_.emplace_back("the working tree has uncommitted changes, which are measured with it");
  if (base_ == head_ && !isDirty_)
    notices_.emplace_back("HEAD is the merge base, so both sides are the same commit");
}

std::vector<Versions> PullRequest::plan(const codec::Named<Scenario>& scenarios) {
  // A build or a program would write into the user's checkout.
  const bool needsCopy =
      !flags_.build.empty() || std::ranges::any_of(scenarios, [](const auto& each) {
        return each.second.workload->runsPrograms;
      });
  if (needsCopy) workingCopy_.copyWorkingTree();
  baseCopy_.switchTo(base_);

  std::vector<Versions> all;
  std::set<std::string> found;
  bool hasNewScenario = false;
  for (const auto& [source, present] : scenarios) {
    const std::optional<Scenario> old = baseCopy_.find(source, present);
    const std::optional<Scenario> copied =
        needsCopy ? workingCopy_.find(source, present) : std::nullopt;
    if ((needsCopy && !copied) || (!old && repository_.ignores(std::filesystem::absolute(source))))
      throw InputError("git ignores {}, so no commit has it", source);
    if (old) found.insert(old->source);
    hasNewScenario = hasNewScenario || !old;
    std::optional<RunJob> fresh =
        copied ? workingCopy_.jobOf(*copied, isChosen_) : flags_.jobInPlace(present);
    if (fresh) {
      Versions& both = all.emplace_back(
          Versions{old ? baseCopy_.jobOf(*old, isChosen_) : std::nullopt, std::move(*fresh)});
      both.fresh.setLabels(labelsOfWorkingTree());
      if (both.old) both.old->setLabels({{"commit", base_}});
    } else if (old) {
      for (const std::string& name : presentNamesIn(*old)) missingCases_[name] = "";
    }
  }
  if (std::ranges::none_of(all, [](const Versions& each) { return each.old.has_value(); }))
    throw InputError(
        "the merge base {} has none of these cases, so there is nothing to compare with",
        git::shortName(base_));
  noteLostScenarios(found, hasNewScenario);
  return all;
}

Labels PullRequest::labelsOfWorkingTree() const {
  Labels labels = flags_.extras.labelsWithCi();
  if (!flags_.extras.labels().contains("commit"))
    labels["commit"] = head_ + (isDirty_ ? "-dirty" : "");
  return labels;
}

std::vector<std::string> PullRequest::presentNamesIn(const Scenario& old) const {
  std::vector<std::string> names;
  for (const Case& each : expandCases(old)) {
    const std::string name = flags_.edits.presentNameOf(each.name);
    if (isChosen_(name) && !flags_.edits.drops(name)) names.push_back(name);
  }
  return names;
}

// The command line cannot name a file that is gone. Beside a new scenario, it looks like a rename.
void PullRequest::noteLostScenarios(const std::set<std::string>& found, bool hasNewScenario) {
  for (const Scenario& lost : baseCopy_.lostScenarios()) {
    if (found.contains(lost.source)) continue;
    if (!hasNewScenario) {
      notices_.push_back(fmt::format("the scenario {} was deleted", lost.name));
      subject_ += fmt::format(", whose scenario {} is gone", lost.name);
      continue;
    }
    for (const std::string& name : presentNamesIn(lost)) missingCases_[name] = adviceOnLostScenario;
  }
}

void PullRequest::complete(Comparison& comparison) const {
  std::ranges::copy(notices_, std::back_inserter(comparison.notices));
  for (const auto& [name, advice] : missingCases_) comparison.addMissing(name, advice);
}

}  // namespace pyro::cli
