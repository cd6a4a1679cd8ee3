#include "cli/tuning_page.hpp"

#include "base/text.hpp"
#include "report/page.hpp"
#include "tune/model_search.hpp"

namespace pyro::cli {
namespace {

std::string describeSpeedup(const Figure& speedup) {
  return rounded(speedup.value) + "x" +
         (speedup.low ? fmt::format(" ({} to {})", rounded(speedup.low), rounded(speedup.high))
                      : "");
}

std::string describeWinner(const tune::ProblemTuning& tuning) {
  const tune::Finalist& first = tuning.finalists.front();
  const tune::Finalist& winner = tuning.chosen();
  if (tuning.winner == 0 || !winner.speedup)
    return fmt::format("No variant is surely faster than {}, which takes {} ms.", first.name,
                       rounded(first.ms));
  return fmt::format("{} takes {} ms. Its speed is {} that of {}.", winner.name, rounded(winner.ms),
                     describeSpeedup(*winner.speedup), first.name);
}

// The name and the values of each axis that was searched, by its index.
using TunedAxes = std::map<size_t, std::pair<std::string, JsonArray>>;

// A parameter matters as much as its worst value costs, however the others are then chosen.
Table parametersTable(const tune::ProblemTuning& tuning, const TunedAxes& axes) {
  std::multimap<double, JsonArray, std::greater<>> rows;
  for (const auto& [axis, named] : axes) {
    std::map<size_t, double> fastest;  // by value
    for (const tune::TriedVariant& each : tuning.tried) {
      if (const auto ms = each.usableMs()) {
        double& known = fastest.try_emplace(each.point[axis], *ms).first->second;
        known = std::min(known, *ms);
      }
    }
    const auto [best, worst] =
        std::ranges::minmax_element(fastest, {}, [](const auto& each) { return each.second; });
    const auto& [name, values] = named;
    const auto textOf = [](const Json& value) {
      return value.is_string() ? value.get<std::string>() : oneLine(value);
    };
    rows.emplace(
        worst->second / best->second,
        JsonArray{name, textOf(values[tuning.chosen().point[axis]]), textOf(values[worst->first]),
                  rounded(worst->second / best->second) + "x",
                  fmt::format("{} of {}", fastest.size(), values.size())});
  }
  Table table{{"parameter", "chosen", "worst value", "its cost", "values timed"}};
  for (const auto& [cost, row] : rows) table.rows.push_back(row);
  return table;
}

Json sizeData(const tune::ProblemTuning& tuning, const TunedAxes& axes) {
  JsonArray trials;
  for (const tune::TriedVariant& each : tuning.tried)
    trials.emplace_back(
        JsonObject{{"name", each.name}, {"ms", each.usableMs()}, {"isRight", each.isRight()}});
  return JsonObject{
      {"name", tuning.problem->name},     {"winner", describeWinner(tuning)},
      {"search", describeSearch(tuning)}, {"finalists", finalistsTable(tuning).json()},
      {"trials", std::move(trials)},      {"parameters", parametersTable(tuning, axes).json()}};
}

// A kernel's search is shown as that of one size is. Nothing if its finals lack the default.
std::optional<Json> kernelData(const tune::Search& search) {
  const tune::Target& target = *search.targets.front();
  const tune::Problem problem{
      .name = fmt::format("{}, {}, {}", target.kernel.name, nameOf(target.subject.precision()),
                          gridName(target.subject.grid)),
      .space = {search.axes}};
  const std::vector<double> standard = search.candidates.front().finalMs();
  if (standard.empty()) return std::nullopt;
  tune::ProblemTuning tuning{&problem};
  for (const tune::Candidate& each : search.candidates) {
    const auto& [group, cells, path] = each.shapes.front();
    const std::string name =
        fmt::format("group {}, cells {}, path {}", gridName(group), gridName(cells), path);
    if (each.result) tuning.tried.push_back({each.point, name, *each.result});
    if (each.finals.size() != standard.size()) continue;
    if (&each == &search.winner()) tuning.winner = tuning.finalists.size();
    tune::Finalist& finalist =
        tuning.finalists.emplace_back(tune::Finalist{each.point, name, median(each.finalMs())});
    if (tuning.finalists.size() == 1) continue;
    finalist.speedup = figureOfLogarithm(tune::logSpeedupOf(standard, each.finalMs()));
    finalist.isConfirmed = tune::isConfirmedGain(standard, each.finalMs());
  }
  TunedAxes axes;
  for (size_t i = 0; i < search.axes.size(); ++i) {
    const auto& [name, numbers] = search.axes[i];
    if (numbers.size() == 1) continue;
    axes[i].first = name;
    for (const std::optional<double> number : numbers)
      axes[i].second.emplace_back(static_cast<int>(number.value_or(0)));
  }
  Json data = sizeData(tuning, axes);
  data["search"] = fmt::format(
      "Tried {}. The times are this kernel's, and the winner is chosen by the whole frame.",
      counted(tuning.tried.size(), "shape"));
  return data;
}

std::string pageOf(const char* choice, JsonArray searches, const std::optional<Section>& last,
                   const std::string& scenario, const std::string& device) {
  const Json data = JsonObject{{"choice", choice},
                               {"sizes", std::move(searches)},
                               {"compromise", last ? sectionJson(*last) : Json()}};
  return htmlPage(fmt::format("Tuning of {} on {}", scenario, device), JsonObject{{"tuning", data}},
                  Json::object());
}

}  // namespace

std::string describeSearch(const tune::ProblemTuning& tuning) {
  const std::string& size = tuning.problem->name;
  const std::string tried = size.empty() ? "Tried" : fmt::format("At {}, tried", size);
  if (tuning.isComplete)
    return fmt::format("{} {} of {}.", tried, tuning.tried.size(),
                       counted(tuning.tried.size(), "variant"));
  return fmt::format("{} {}. The matrix has {}.", tried, counted(tuning.tried.size(), "variant"),
                     counted(tune::ModelSearch::sizeOf(tuning.problem->space.axes), "combination"));
}

Table finalistsTable(const tune::ProblemTuning& tuning) {
  Table table{{"variant", "ms", "gain", "speed-up", "verdict"}};
  const tune::Finalist& first = tuning.finalists.front();
  for (const tune::Finalist& each : tuning.finalists) {
    table.rows.push_back(
        {each.name, rounded(each.ms, 4),
         &each == &first ? "" : fmt::format("{:.1f}%", 100 * (1 - each.ms / first.ms)),
         each.speedup ? describeSpeedup(*each.speedup) : "",
         &each == &tuning.chosen() ? "chosen"
         : &each == &first         ? "the first that is right"
         : each.isConfirmed        ? "confirmed"
                                   : "not confirmed"});
  }
  return table;
}

Section compromiseSection(const tune::MatrixTuning& tuning, const tune::VariantSpace& space) {
  Section section{"One choice for all sizes",
                  "No finalist was found right at every size, so there is no one choice for all.",
                  {{"size", "variant", "over that size's winner"}}};
  if (!tuning.compromise) return section;
  section.explanation = "If one choice must serve all sizes, this one loses least.";
  for (size_t i = 0; i < tuning.problems.size(); ++i) {
    section.table.rows.push_back(
        {tuning.problems[i].problem->name, space.variantAt(tuning.compromise->points[i]).name,
         fmt::format("{:+.1f}%", 100 * (tuning.compromise->slowdowns[i] - 1))});
  }
  return section;
}

std::string tuningPage(const tune::MatrixTuning& tuning, const tune::VariantSpace& space,
                       const std::string& device) {
  TunedAxes axes;
  for (const size_t axis : space.tunedAxes()) axes[axis] = space.axes()[axis];
  JsonArray sizes;
  for (const tune::ProblemTuning& each : tuning.problems) sizes.push_back(sizeData(each, axes));
  return pageOf("Size", sizes,
                sizes.size() > 1 ? std::optional(compromiseSection(tuning, space)) : std::nullopt,
                space.scenarioWith({}).name, device);
}

std::string tuningPage(const tune::KernelTuning& tuning, const std::string& scenario,
                       const std::string& device) {
  JsonArray kernels;
  for (const tune::Search& search : tuning.searches) {
    if (const auto data = kernelData(search)) kernels.push_back(*data);
  }
  return pageOf("Kernel", kernels,
                Section{"Whole frames", "The winners are kept only if they make these faster.",
                        tuning.frames},
                scenario, device);
}

}  // namespace pyro::cli
