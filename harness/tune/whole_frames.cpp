#include "tune/whole_frames.hpp"

#include <fmt/core.h>

#include <cmath>

#include "record/statistics.hpp"
#include "tune/confirmation.hpp"

namespace pyro::tune {
namespace {

// The searches of one precision and grid, and three ways to tune them.
struct Group {
  enum Way { plain, standard, tuned };

  std::vector<Search*> searches;
  std::vector<const Case*> cases;
  std::array<std::vector<KernelChoice>, 3> choices;
  std::array<std::vector<double>, 3> frameMs;  // a round each, summed over the cases
  bool cutShort = false;

  void add(Search& search) {
    searches.push_back(&search);
    const Target& target = *search.targets.front();
    if (cases.empty() || cases.back()->name != target.subject.name)
      cases.push_back(&target.subject);
    choices[plain].push_back(
        choiceOf(target, {{8, 8, 8}, target.kernel.space.cells.front(), target.standard.path}));
    if (&search.winner() != search.candidates.data())
      choices[tuned].push_back(choiceOf(target, search.winner().shapes.front()));
  }

  bool isConfirmed() const { return isConfirmedGain(frameMs[standard], frameMs[tuned]); }
};

void confirmOnFrames(TrialRunner& runner, std::vector<Group>& groups, int round) {
  std::vector<Rivals> sets;  // one for each case
  const std::array<std::string, 3> names{"8x8x8", "default", "tuned"};
  for (const Group& group : groups) {
    const std::string phase = phaseOf("confirm", round, group.choices[Group::tuned]);
    for (const Case* subject : group.cases) {
      Rivals& ways = sets.emplace_back();
      for (size_t way = 0; way < names.size(); ++way)
        ways.push_back(
            trialOf(TrialKind::frame, phase + " " + names[way], *subject, group.choices[way]));
    }
  }
  const std::vector<RivalResults> results = takeRound(runner, sets, round);
  auto ofCase = results.begin();
  for (Group& group : groups) {
    std::array<double, 3> sums{};
    for (size_t i = 0; i < group.cases.size(); ++i, ++ofCase) {
      for (size_t way = 0; way < sums.size(); ++way) {
        const std::optional<TrialResult>& result = (*ofCase)[way];
        group.cutShort = group.cutShort || !result;
        sums[way] +=
            result.value_or(TrialResult{}).ms.value_or(std::numeric_limits<double>::infinity());
      }
    }
    for (size_t way = 0; way < sums.size(); ++way) {
      if (std::isfinite(sums[way]))
        group.frameMs[way].push_back(sums[way] / static_cast<double>(group.cases.size()));
    }
  }
}

std::string medianText(const std::vector<double>& times) {
  return times.empty() ? "" : rounded(median(times), 4);
}

std::string gainText(const std::vector<double>& before, const std::vector<double>& after) {
  return before.empty() || after.empty()
             ? ""
             : fmt::format("{:.1f}%", 100 * (1 - median(after) / median(before)));
}

void conclude(const Group& group, KernelTuning& result) {
  const Case& subject = *group.cases.front();
  const bool kept = group.isConfirmed() && !group.choices[Group::tuned].empty();
  for (Search* search : group.searches) {
    const Target& target = *search->targets.front();
    if (!kept) search->choose(target.standard);
    const Candidate& standard = search->candidates.front();
    const Candidate& chosen = search->winner();
    const Tuning& shape = chosen.shapes.front();
    // A default that stays only for want of trials is no finding, and must not displace one.
    const bool settled = !search->cutShort && !group.cutShort && search->hasTimes();
    if (settled || &chosen != &standard) result.choices.push_back(choiceOf(target, shape));
    if (!search->defaultFault.empty() && !search->hasTimes()) {
      result.faults.push_back(fmt::format("no shape of {} works in {}; its default is {}",
                                          target.kernel.name, target.subject.name,
                                          search->defaultFault));
    }
    result.kernels.rows.push_back(
        {target.kernel.name, nameOf(subject.precision()), gridName(subject.grid),
         gridName(shape.group), gridName(shape.cells), shape.path, medianText(standard.finalMs()),
         medianText(chosen.finalMs()), gainText(standard.finalMs(), chosen.finalMs())});
  }
  const auto& [plain, standard, tuned] = group.frameMs;
  const std::vector<double>& chosen = kept ? tuned : standard;
  result.frames.rows.push_back({nameOf(subject.precision()), gridName(subject.grid),
                                medianText(plain), medianText(standard), medianText(chosen),
                                gainText(plain, chosen), gainText(standard, chosen),
                                kept ? "confirmed" : "no gain was confirmed; the defaults stay"});
}

}  // namespace

KernelTuning confirmChoices(TrialRunner& runner, std::vector<Search>& searches,
                            const SearchPlan& plan) {
  std::vector<Group> groups;
  for (Search& search : searches) {
    const Case& subject = search.targets.front()->subject;
    auto group = std::ranges::find_if(groups, [&](const Group& each) {
      const Case& other = *each.cases.front();
      return other.grid == subject.grid && other.precision() == subject.precision();
    });
    (group == groups.end() ? groups.emplace_back() : *group).add(search);
  }
  for (int round = 0; round < plan.rounds; ++round) {
    runner.beginStage(plan.share * (0.85 + 0.15 * round / plan.rounds), plan.share);
    confirmOnFrames(runner, groups, round + 1);
  }

  KernelTuning result{.kernels = {{"kernel", "precision", "grid", "group", "cells", "path",
                                   "default ms", "tuned ms", "gain"}},
                      .frames = {{"precision", "grid", "8x8x8 ms", "default ms", "tuned ms",
                                  "over 8x8x8", "over default", "result"}}};
  for (const Group& group : groups) conclude(group, result);
  return result;
}

}  // namespace pyro::tune
