#include "analysis/symptoms.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/alternation.hpp"
#include "cli/gate.hpp"
#include "cli/revision.hpp"

namespace pyro::cli {
namespace {

std::string describeSymptoms(const std::vector<Symptom>& symptoms) {
  std::vector<std::string> parts;
  std::set<std::string> named;
  for (const Symptom& each : symptoms) {
    if (named.insert(each.caseName).second)
      parts.push_back(each.caseName + ": " + each.description);
  }
  return someOf(parts);
}

// Measures one commit after another against the good one.
class Examiner {
 public:
  Examiner(const git::Repository& repository, const SideFlags& flags, const Gate& gate,
           std::vector<std::string> commandLine)
      : flags_(flags),
        gate_(gate),
        commandLine_(std::move(commandLine)),
        good_(repository, flags),
        other_(repository, flags) {}

  void setGood(const git::Commit& commit) {
    good_.switchTo(commit);
    for (const auto& [source, scenario] : flags_.suite.loadAll()) {
      sources_.push_back(source);
      if (good_.has(source)) continue;
      warn(fmt::format("{} lacks {}, so every commit runs the working tree's",
                       git::shortName(commit), source));
      good_.borrow(source);
      other_.borrow(source);
    }
  }

  // What is the matter with the bad commit. All the cases run.
  Diagnosis examineBad(const git::Commit& commit) {
    return examine(commit, std::nullopt, true, [](const Comparison& comparison) {
      Diagnosis diagnosis{symptomsIn(comparison)};
      for (const CaseComparison& each : comparison.cases) {
        if (each.wantsRounds) diagnosis.undecidedCases.push_back(each.name);
      }
      return diagnosis;
    });
  }

  // Only the cases with the symptoms run.
  Diagnosis examineFor(const git::Commit& commit, const std::vector<Symptom>& sought) {
    std::set<std::string> cases;
    for (const Symptom& each : sought) cases.insert(each.caseName);
    const bool needsTimes =
        std::ranges::any_of(sought, [](const Symptom& each) { return each.time.has_value(); });
    try {
      return examine(commit, cases, needsTimes,
                     [&](const Comparison& each) { return diagnose(each, sought); });
    } catch (const InputError& error) {
      return {.whyUntestable = error.what()};
    }
  }

 private:
  Diagnosis examine(const git::Commit& commit, const std::optional<std::set<std::string>>& cases,
                    bool needsTimes, const std::function<Diagnosis(const Comparison&)>& read) {
    other_.switchTo(commit);
    const TemporaryFolder scratch;
    Alternation alternation;
    size_t pairs = 0;
    for (const std::string& source : sources_) {
      std::optional<RunJob> old = good_.jobOf(source, cases);
      std::optional<RunJob> fresh =
          old && other_.has(source) ? other_.jobOf(source, cases) : std::nullopt;
      if (!old || !fresh) continue;
      if (!machine_) machine_.emplace(old->flags(), commandLine_);
      old->prepare(*machine_);
      fresh->prepare(*machine_);
      const MeasureSettings measure =
          needsTimes ? fresh->scenario().measure : MeasureSettings{.rounds = 1};
      const Path place = scratch.path() / std::to_string(pairs++);
      alternation.add(sideOf(std::move(*old), place / "good"),
                      sideOf(std::move(*fresh), place / "other"), measure);
    }
    if (pairs == 0)
      throw InputError("{} has none of the good commit's cases", git::shortName(commit));
    alternation.takePlannedRounds([](const Run& /*old*/, const Run& /*fresh*/) {});
    for (;;) {
      std::vector<Run> old = alternation.oldRuns();
      const std::vector<Run> fresh = alternation.freshRuns();
      Diagnosis diagnosis;
      try {
        diagnosis = read(gate_.compare(old, fresh));
      } catch (const InputError& error) {
        std::string message = error.what();
        for (const Run& run : old)
          message = replaceAll(message, run.folder.string(), "the good commit");
        for (const Run& run : fresh)
          message = replaceAll(message, run.folder.string(), git::shortName(commit));
        throw InputError("{}", message);
      }
      if (!diagnosis.shown.empty() || diagnosis.whyUntestable ||
          !alternation.addRounds(diagnosis.undecidedCases))
        return diagnosis;
    }
  }

  const SideFlags& flags_;
  const Gate& gate_;
  std::vector<std::string> commandLine_;
  Revision good_;
  Revision other_;
  std::vector<std::string> sources_;
  std::optional<Machine> machine_;
};

class BisectCommand : public Command {
 public:
  Manual manual() const override {
    return {"bisect", "Find the first commit that made a case slower or wrong",
            "  pyrobench bisect v1.4 HEAD bench/*.json\n"
            "  pyrobench bisect 1a2b3c 4d5e6f bench/blur.json --filter wide --json\n"
            "  pyrobench bisect v1.4 main game.json --build 'make -j8'"};
  }

  void declare(Arguments& arguments) override {
    arguments.text({"GOOD", "", "A commit from before the regression", true}, goodName_);
    arguments.text({"BAD", "", "A later commit that has it", true}, badName_);
    arguments.texts({"SCENARIO", "", "Files, or names of embedded scenarios", true},
                    flags_.suite.sources);
    arguments.integer({"--max-rounds", "N", "The most that an undecided commit gets. Default: 40"},
                      flags_.extras.mostRounds, 1, maxRounds);
    gate_.declareTolerances(arguments);
    declareJson(arguments, json_);
    flags_.declare(arguments);
  }

  ExitCode run() override {
    flags_.suite.loadAll();
    const git::Repository repository = flags_.findRepository();
    const git::Commit good = repository.resolve(goodName_);
    git::Commit bad = repository.resolve(badName_);
    const std::vector<git::Commit> range = repository.commitsBetween(good, bad);
    if (range.empty())
      throw InputError("{} does not come after {}; the good commit is named first{}", badName_,
                       goodName_, repository.adviceIfShallow());
    if (repository.isDirty())
      warn("the working tree has uncommitted changes, which are not measured and stay as they are");

    Examiner examiner(repository, flags_, gate_, commandLine);
    examiner.setGood(good);
    Diagnosis ofBad = examiner.examineBad(bad);
    if (ofBad.shown.empty()) return reportNothing(ofBad);
    noteStep(repository, bad, ofBad);

    // A commit that forked off before the good one lacks its gains, and would seem slower. So only
    // those in the range are tried, and a fault on such a branch is laid to its merge.
    std::set<git::Commit> untried(range.begin(), range.end());
    untried.erase(bad);
    std::vector<git::Commit> goodOnes{good};
    std::set<git::Commit> skipped;
    for (;;) {
      std::vector<git::Commit> left = repository.bisectionOrder(bad, goodOnes);
      const auto next = std::ranges::find_if(
          left, [&](const git::Commit& each) { return untried.contains(each); });
      if (next == left.end()) {
        std::erase_if(left, [&](const git::Commit& each) { return !skipped.contains(each); });
        return reportCulprit(repository, bad, ofBad, left);
      }
      untried.erase(*next);
      Diagnosis diagnosis = examiner.examineFor(*next, ofBad.shown);
      if (noteStep(repository, *next, diagnosis) == "skipped") {
        skipped.insert(*next);
      } else if (diagnosis.shown.empty()) {
        goodOnes.push_back(*next);
      } else {
        bad = *next;
        ofBad = std::move(diagnosis);
      }
    }
  }

 private:
  // Returns its verdict.
  std::string noteStep(const git::Repository& repository, const git::Commit& commit,
                       const Diagnosis& diagnosis) {
    std::string verdict = "good";
    std::string reason;
    if (!diagnosis.shown.empty()) {
      verdict = "bad";
      reason = describeSymptoms(diagnosis.shown);
    } else if (diagnosis.whyUntestable || !diagnosis.undecidedCases.empty()) {
      verdict = "skipped";
      reason = diagnosis.whyUntestable.value_or("more rounds did not settle " +
                                                someOf(diagnosis.undecidedCases));
    }
    steps_.emplace_back(JsonObject{{"commit", commit}, {"verdict", verdict}, {"reason", reason}});
    warn(fmt::format("{} ({}) is {}{}", git::shortName(commit), repository.subjectOf(commit),
                     verdict, reason.empty() ? "" : ": " + reason.substr(0, reason.find('\n'))));
    return verdict;
  }

  ExitCode reportNothing(const Diagnosis& diagnosis) const {
    const bool isUndecided = !diagnosis.undecidedCases.empty();
    const std::string reason =
        isUndecided
            ? fmt::format("{} is probably slower at {}, but more rounds did not settle that",
                          someOf(diagnosis.undecidedCases), badName_)
            : fmt::format("no case that both have is surely slower or wrong at {}, against {}",
                          badName_, goodName_);
    if (json_)
      print(indented(JsonObject{{"commit", nullptr},
                                {"reason", reason},
                                {"candidates", JsonArray()},
                                {"steps", steps_}}));
    warn("there is nothing to look for: " + reason);
    return isUndecided ? inconclusive : badInput;
  }

  // `skipped` are those that might be the first instead.
  ExitCode reportCulprit(const git::Repository& repository, const git::Commit& commit,
                         const Diagnosis& diagnosis,
                         const std::vector<git::Commit>& skipped) const {
    const std::string reason = describeSymptoms(diagnosis.shown);
    if (json_) {
      std::vector<git::Commit> candidates = skipped;
      candidates.push_back(commit);
      print(indented(JsonObject{
          {"commit", commit}, {"reason", reason}, {"candidates", candidates}, {"steps", steps_}}));
    } else {
      printLine(fmt::format("The first commit that {}regressed: {} {}\n{}",
                            skipped.empty() ? "" : "could be measured and ", commit,
                            repository.subjectOf(commit), reason));
      for (const git::Commit& each : skipped)
        printLine(fmt::format("It may also be this one, which was skipped: {} {}", each,
                              repository.subjectOf(each)));
    }
    return skipped.empty() ? success : inconclusive;
  }

  std::string goodName_;
  std::string badName_;
  SideFlags flags_;
  Gate gate_;
  bool json_ = false;
  JsonArray steps_;
};

}  // namespace

std::unique_ptr<Command> makeBisect() {
  return std::make_unique<BisectCommand>();
}

}  // namespace pyro::cli
