#include "cli/examiner.hpp"

#include "base/text.hpp"

namespace pyro::cli {

Examiner::Examiner(const git::Repository& repository, const git::Commit& good,
                   codec::Named<Scenario> scenarios, const SideFlags& flags, const Gate& gate)
    : scenarios_(std::move(scenarios)),
      flags_(flags),
      gate_(gate),
      good_(repository, flags),
      other_(repository, flags) {
  good_.switchTo(good);
  for (const auto& [source, present] : scenarios_) {
    if (good_.find(source, present)) continue;
    warn(fmt::format("{} lacks {}, so every commit runs the working tree's", git::shortName(good),
                     source));
    good_.borrow(source);
    other_.borrow(source);
  }
}

Diagnosis Examiner::examineBad(const git::Commit& commit) {
  return examine(commit, parseFilter(flags_.suite.changes.filter), true, diagnoseBad);
}

Diagnosis Examiner::examineFor(const git::Commit& commit, const std::vector<Symptom>& sought) {
  const auto isWanted = [&](const std::string& name) {
    return std::ranges::count(sought, name, &Symptom::caseName) > 0;
  };
  const bool needsTimes = std::ranges::count(sought, Aspect::time, &Symptom::aspect) > 0;
  try {
    return examine(commit, isWanted, needsTimes,
                   [&](const Comparison& each) { return diagnose(each, sought); });
  } catch (const InputError& error) {
    return {.whyUntestable = error.what()};
  }
}

Diagnosis Examiner::examine(const git::Commit& commit, const Filter& isWanted, bool needsTimes,
                            const Reader& read) {
  other_.switchTo(commit);
  const TemporaryFolder scratch;
  Alternation alternation;
  size_t pairs = 0;
  for (const auto& [source, present] : scenarios_) {
    const auto jobIn = [&, &file = source, &now = present](const Revision& revision) {
      const std::optional<Scenario> scenario = revision.find(file, now);
      return scenario ? revision.jobOf(*scenario, isWanted) : std::nullopt;
    };
    std::optional<RunJob> old = jobIn(good_);
    std::optional<RunJob> fresh = old ? jobIn(other_) : std::nullopt;
    if (!old || !fresh) continue;
    const Machine& machine =
        machine_ ? *machine_ : machine_.emplace(old->flags(), std::vector<std::string>());
    old->prepare(machine);
    fresh->prepare(machine);
    const MeasureSettings measure =
        needsTimes ? fresh->scenario().measure : MeasureSettings{.rounds = 1};
    const Path place = scratch.path() / std::to_string(pairs++);
    alternation.add(sideOf(std::move(*old), place / "good"),
                    sideOf(std::move(*fresh), place / "other"), measure);
  }
  if (pairs == 0)
    throw InputError("{} and the good commit have none of the cases in common",
                     git::shortName(commit));
  alternation.takePlannedRounds([](const Run& /*old*/, const Run& /*fresh*/) {});
  for (;;) {
    Diagnosis diagnosis = compare(alternation, commit, read);
    const auto isUndecided = [&](const std::string& name) {
      return std::ranges::count(diagnosis.undecidedCases, flags_.edits.presentNameOf(name)) > 0;
    };
    if (!diagnosis.shown.empty() || diagnosis.whyUntestable || !alternation.addRounds(isUndecided))
      return diagnosis;
  }
}

// An error names the commits, and not their temporary folders.
Diagnosis Examiner::compare(const Alternation& alternation, const git::Commit& commit,
                            const Reader& read) const {
  std::vector<Run> old = flags_.edits.appliedTo(alternation.oldRuns());
  const std::vector<Run> fresh = flags_.edits.appliedTo(alternation.freshRuns());
  try {
    return read(gate_.compare(old, fresh));
  } catch (const InputError& error) {
    std::string message = error.what();
    for (const Run& run : old)
      message = replaceAll(message, run.folder.string(), "the good commit");
    for (const Run& run : fresh)
      message = replaceAll(message, run.folder.string(), git::shortName(commit));
    throw InputError("{}", message);
  }
}

}  // namespace pyro::cli
