#include "cli/tune_settings.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "tune/folder.hpp"

namespace pyro::cli {
namespace {

using explosion::renderCodec, explosion::settingsCodec;

// What differs from the default settings, and from the case's picture and grid.
std::string describe(const Point& point, const explosion::Setup& own) {
  std::vector<std::string> words;
  const auto add = [&](const std::string& prefix, const Json& changed) {
    for (const auto& [key, value] : changed.items())
      words.push_back(prefix + key + "=" + replaceAll(oneLine(value), "\"", ""));
  };
  add("",
      withoutDefaults(settingsCodec().write(point.settings), settingsCodec().write({.cycles = 1})));
  add("render.",
      withoutDefaults(renderCodec().write(point.render), renderCodec().write(own.render)));
  if (point.grid != own.grid) words.push_back("at " + gridName(point.grid));
  return words.empty() ? "the defaults" : join(words, " ");
}

}  // namespace

void SettingsTuner::declare(Arguments& arguments) {
  arguments.number(
      {"--max-error", "E", "Also search the solver and the precision, and write scenario.json"},
      limits_.error, 1e-12, 1e3);
  arguments.number({"--max-look", "LEVELS",
                    "The same under a look_error, with the render settings and coarser grids"},
                   limits_.look, 1e-3, 255);
  arguments.number(
      {"--frame-budget", "MS",
       "With either: find the largest grid within it (default: 16.7), and fail if nothing fits"},
      frameBudgetMs_, 1e-3, 1e6);
}

void SettingsTuner::checkFlags(const Scenario& scenario) const {
  if (frameBudgetMs_ && !isWanted())
    throw InputError("--frame-budget needs --max-error or --max-look, which choose the settings");
  if (limits_.look && (!scenario.capture.judged || scenario.capture.steps.empty()))
    throw InputError(
        "--max-look judges the captured frames, so it needs capture.steps, and capture.look on");
}

std::string SettingsTuner::describeLimits() const {
  std::vector<std::string> parts;
  if (limits_.error) parts.push_back(fmt::format("the error {}", *limits_.error));
  if (limits_.look) parts.push_back(fmt::format("the look_error {}", *limits_.look));
  return join(parts, " and ");
}

std::optional<Point> SettingsTuner::searchCase(tune::TrialRunner& runner, ConsoleProgress& progress,
                                               const explosion::CaseSetup& subject,
                                               const Profile& profile) const {
  const std::string grid = gridName(subject.grid);
  const double budgetMs = frameBudgetMs_.value_or(16.7);
  const auto [front, best] = tuneSettings(runner, subject, profile, limits_);
  const auto largest =
      best ? largestGridWithin(runner, subject, profile, *best, budgetMs) : std::nullopt;
  progress.erase();

  Table table{{"frame ms", "error", "look", "settings"}};
  for (const Point& point : front)
    table.rows.push_back({rounded(point.ms), rounded(point.error, 2), rounded(point.look, 2),
                          describe(point, subject.setup)});
  table.dropEmptyColumns();
  print(fmt::format("\nThe front of time against error at {}\n{}", grid, table.text()));
  if (!best) {
    warn(!front.empty() && front.back().isWithin()
             ? fmt::format("settings within {} exist at {}, but no full run has confirmed one yet",
                           describeLimits(), grid)
             : fmt::format("no settings were found at {} that stay within {} and do not diverge",
                           grid, describeLimits()));
    return std::nullopt;
  }
  printLine(fmt::format("Fastest within {}: {}", describeLimits(), describe(*best, subject.setup)));
  printLine(fmt::format(
      "Largest grid within a frame budget of {} ms: {}", budgetMs,
      largest ? fmt::format("{} ({} ms)", gridName(largest->first), rounded(largest->second))
              : "none found"));
  // Any grid that is coarser than the best one is beyond the look.
  if (!frameBudgetMs_ || (limits_.look ? best->ms <= budgetMs : largest.has_value())) return best;
  warn(
      fmt::format("nothing within {} fits the frame budget of {} ms; the fastest takes {} ms at {}",
                  describeLimits(), budgetMs, rounded(best->ms), gridName(best->grid)));
  return std::nullopt;
}

std::optional<Scenario> SettingsTuner::search(tune::TrialRunner& runner, ConsoleProgress& progress,
                                              const Scenario& scenario,
                                              const std::vector<Case>& cases,
                                              const Profile& profile) const {
  Scenario tuned{.workload = scenario.workload,
                 .name = scenario.name,
                 .description = fmt::format("{}{}.", tune::Folder::scenarioMark, describeLimits()),
                 .sections = scenario.sections,
                 .measure = scenario.measure,
                 .capture = scenario.capture,
                 .folder = scenario.folder};
  for (const Case& each : cases) {
    const explosion::CaseSetup subject = explosion::setupOf(each, scenario);
    const Grid grid = subject.grid;
    if (std::ranges::count(tuned.grids, grid) > 0) continue;
    tuned.grids.push_back(grid);
    const std::optional<Point> best = searchCase(runner, progress, subject, profile);
    if (!best) return std::nullopt;
    Json sections = subject.sections;
    sections.erase("render");
    if (best->render != subject.scenarioRender)
      sections["render"] = renderCodec().write(best->render);
    tuned.variants.push_back({"tuned-" + gridName(grid), standardFormOf(best->settings),
                              std::vector{best->grid}, sections});
  }
  if (Variant& only = tuned.variants.front(); tuned.variants.size() == 1) {
    only.name = "tuned";
    if (only.grids == tuned.grids) only.grids.reset();
  }
  return tuned;
}

}  // namespace pyro::cli
