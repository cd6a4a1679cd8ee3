#include "cli/tune_matrix.hpp"

#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/tuning_page.hpp"
#include "tune/header.hpp"
#include "tune/model_search.hpp"
#include "tune/replay.hpp"

namespace pyro::cli {
namespace {

// For a matrix that is too large to try whole, if neither --trials nor --budget sets a limit.
constexpr size_t usualTrials = 1000;

std::vector<tune::DefinesOfSize> definesOfWinners(const tune::MatrixTuning& tuning,
                                                  const tune::VariantSpace& space) {
  const std::set<std::string> tuned = space.tunedDefines();
  const auto definesAt = [&](const tune::Point& point) {
    shader::Defines defines = space.definesOf(space.variantAt(point));
    std::erase_if(defines, [&](const auto& each) { return !tuned.contains(each.first); });
    return defines;
  };
  std::vector<tune::DefinesOfSize> sizes;
  for (const tune::ProblemTuning& each : tuning.problems)
    sizes.push_back({tuning.problems.size() == 1 ? each.chosen().name : each.problem->name,
                     definesAt(each.chosen().point)});
  if (sizes.size() == 1) return sizes;
  // Without a compromise, a shader keeps its own defaults.
  shader::Defines& shared = sizes.emplace_back().defines;
  if (!tuning.compromise) return sizes;
  shared = definesAt(tuning.compromise->points.front());
  for (const tune::Point& point : tuning.compromise->points) {
    shader::Defines own = definesAt(point);
    std::erase_if(shared, [&](const auto& each) { return own[each.first] != each.second; });
  }
  return sizes;
}

Scenario scenarioOfWinners(const tune::MatrixTuning& tuning, const tune::VariantSpace& space) {
  std::vector<Variant> variants;
  for (size_t i = 0; i < tuning.problems.size(); ++i) {
    const tune::ProblemTuning& each = tuning.problems[i];
    variants.insert(variants.end(),
                    {each.problem->reference, space.variantAt(each.chosen().point)});
    if (tuning.compromise) variants.push_back(space.variantAt(tuning.compromise->points[i]));
  }
  Scenario tuned = space.scenarioWith(variants);
  tuned.description = std::string(tune::Folder::scenarioMark) +
                      "the tolerances, after the variant that it is held against.";
  tuned.claims.clear();
  tuned.ladder.clear();
  return tuned;
}

}  // namespace

void MatrixTuner::declare(Arguments& arguments) {
  arguments.integer(
      {"--trials", "N", "Try at most so many variants of a workload, or shapes of each kernel"},
      trials_, 1, 1'000'000);
  arguments.integer({"--seed", "N", "Of the search for those. Default: 1"}, seed_, 0,
                    std::numeric_limits<int>::max());
  arguments.text(
      {"--replay", "FILE.csv", "Search a table of measured times, with no scenario and no device"},
      table_);
  arguments.flag("--json", json_, "With --replay, print JSON");
}

ExitCode MatrixTuner::replay() const {
  const tune::Replay result = tune::replay(table_, trials().value_or(usualTrials), seed());
  if (json_) {
    print(indented(
        JsonObject{{"best_ms", result.bestMs}, {"trials", result.trials}, {"best", result.best}}));
  } else if (result.bestMs && result.fastestInTableMs) {
    printLine(fmt::format("After {}: {} ms, which is {:.1f}% of the table's best speed, at {}",
                          counted(result.trials, "trial"), *result.bestMs,
                          100 * *result.fastestInTableMs / *result.bestMs, oneLine(result.best)));
  }
  if (!result.bestMs) warn(fmt::format("each of the {} failed", counted(result.trials, "trial")));
  return result.bestMs ? success : checkFailed;
}

Json MatrixTuner::identityOf(const tune::VariantSpace& space, const DeviceFlags& flags,
                             const std::string& filter) const {
  // An edit may lie in a branch of #if that none of the examples compiles.
  std::string sources;
  for (const Path& file : flags.shaders.filesRead())
    sources += pathExists(file) ? hashOfFile(file) : "";
  Json document = space.document();
  // More rounds only confirm better.
  if (document.contains("measure")) document["measure"].erase("rounds");
  if (document.contains("measure") && document["measure"].empty()) document.erase("measure");
  return JsonObject{
      {"document", document}, {"sources", hashText(sources)}, {"filter", filter}, {"seed", seed()}};
}

tune::MatrixPlan MatrixTuner::planFor(const tune::VariantSpace& space, int rounds,
                                      bool hasBudget) const {
  const bool isLarge = tune::ModelSearch::sizeOf(space.problems().front().space.axes) > maxCases;
  const size_t unstated = isLarge && !hasBudget ? usualTrials : std::numeric_limits<size_t>::max();
  if (isLarge && !hasBudget && !trials_)
    warn(
        fmt::format("the matrix is large, so the search ends after {} trials; --trials or --budget "
                    "sets another limit",
                    usualTrials));
  return {rounds, seed(), trials().value_or(unstated)};
}

ExitCode MatrixTuner::publish(const tune::MatrixTuning& tuning, const tune::VariantSpace& space,
                              const Profile& profile, const tune::Folder& folder) {
  bool hasWinners = true;
  for (const tune::ProblemTuning& each : tuning.problems) {
    if (!each.doubt.empty()) warn(each.doubt);
    if (each.finalists.empty()) {
      warn(fmt::format("of the {} tried{}{}, none runs and passes its check; see {}",
                       counted(each.tried.size(), "variant"),
                       each.problem->name.empty() ? "" : " at ", each.problem->name,
                       folder.tablePath().string()));
    } else {
      print(fmt::format("{}\n{}\n", describeSearch(each), finalistsTable(each).text()));
    }
    hasWinners = hasWinners && !each.finalists.empty();
  }
  if (!hasWinners) return checkFailed;
  if (tuning.problems.size() > 1) {
    const Section compromise = compromiseSection(tuning, space);
    print(fmt::format("{}\n{}\n", compromise.explanation,
                      tuning.compromise ? compromise.table.text() : ""));
  }
  folder.writeScenario(scenarioOfWinners(tuning, space));
  writeFile(folder.headerPath(), tune::headerOf(profile, definesOfWinners(tuning, space)));
  writeFile(folder.pagePath(), tuningPage(tuning, space, profile.device));
  print(fmt::format("Scenario: {}\nDefines: {}\nPage: {}\n", folder.scenarioPath().string(),
                    folder.headerPath().string(), folder.pagePath().string()));
  return success;
}

}  // namespace pyro::cli
