#include "base/text.hpp"
#include "cli/examiner.hpp"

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
    flags_.edits.declareRename(arguments);
    gate_.declareTolerances(arguments);
    declareJson(arguments, json_);
    flags_.declare(arguments);
  }

  ExitCode run() override {
    const codec::Named<Scenario> scenarios = flags_.loadScenarios();
    const git::Repository repository = flags_.findRepository();
    const git::Commit good = repository.resolve(goodName_);
    git::Commit bad = repository.resolve(badName_);
    const std::vector<git::Commit> range = repository.commitsBetween(good, bad);
    if (range.empty())
      throw InputError("{} does not come after {}; the good commit is named first{}", badName_,
                       goodName_, repository.adviceIfShallow());
    if (repository.isDirty())
      warn("the working tree has uncommitted changes, which are not measured and stay as they are");

    Examiner examiner(repository, good, scenarios, flags_, gate_);
    Diagnosis ofBad = examiner.examineBad(bad);
    if (!ofBad.unmatchedCases.empty()) {
      warn(
          fmt::format("the two commits have other settings for {}, or only one has them; --rename "
                      "matches a case that was renamed",
                      someOf(ofBad.unmatchedCases)));
    }
    for (const Symptom& each : ofBad.shown) unexplained_.insert(each.caseName);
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
                                {"unexplained", JsonArray()},
                                {"steps", steps_}}));
    warn("there is nothing to look for: " + reason);
    return isUndecided ? inconclusive : badInput;
  }

  // `skipped` are those that might be the first instead.
  ExitCode reportCulprit(const git::Repository& repository, const git::Commit& commit,
                         const Diagnosis& diagnosis, const std::vector<git::Commit>& skipped) {
    for (const Symptom& each : diagnosis.shown) unexplained_.erase(each.caseName);
    const std::string reason = describeSymptoms(diagnosis.shown);
    if (json_) {
      std::vector<git::Commit> candidates = skipped;
      candidates.push_back(commit);
      print(indented(JsonObject{{"commit", commit},
                                {"reason", reason},
                                {"candidates", candidates},
                                {"unexplained", unexplained_},
                                {"steps", steps_}}));
    } else {
      printLine(fmt::format("The first commit that {}regressed: {} {}\n{}",
                            skipped.empty() ? "" : "could be measured and ", commit,
                            repository.subjectOf(commit), reason));
      for (const git::Commit& each : skipped)
        printLine(fmt::format("It may also be this one, which was skipped: {} {}", each,
                              repository.subjectOf(each)));
    }
    if (!unexplained_.empty()) {
      warn(fmt::format("that commit does not explain {}; to go on, bisect from {}",
                       someOf({unexplained_.begin(), unexplained_.end()}), git::shortName(commit)));
    }
    return skipped.empty() ? success : inconclusive;
  }

  std::string goodName_;
  std::string badName_;
  SideFlags flags_;
  Gate gate_;
  bool json_ = false;
  JsonArray steps_;
  std::set<std::string> unexplained_;  // cases
};

}  // namespace

std::unique_ptr<Command> makeBisect() {
  return std::make_unique<BisectCommand>();
}

}  // namespace pyro::cli
