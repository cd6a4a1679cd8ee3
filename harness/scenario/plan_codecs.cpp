// The parts of a scenario that say what to run and report.

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "base/text.hpp"
#include "scenario/codecs.hpp"

namespace pyro {
namespace {

using namespace codec;

struct Range {
  double from = 0;
  double to = 0;
  double step = 1;
};

const Codec<Range>& rangeCodec() {
  static const Codec<Range> range = object<Range>({
      required(key("from", &Range::from, number(-1e9, 1e9))),
      required(key("to", &Range::to, number(-1e9, 1e9), "Included, if a step lands on it.")),
      key("step", &Range::step, numberBetween(0, 1e9)),
  });
  return range;
}

Codec<std::vector<int>> captureStepsCodec() {
  const Codec<int> step = integer(0, maxStep);
  Codec<std::vector<int>> steps = list(step);
  steps.read = [readList = steps.read](const Node& node, std::vector<int>& values) {
    const Json listed = readListOrRange(node);
    readList(node.standIn(listed), values);
    const std::set<int> ascending(values.begin(), values.end());
    values.assign(ascending.begin(), ascending.end());
  };
  steps.schema = listOrRangeSchema(step.schema);
  return steps;
}

void checkName(const Node& node, const std::string& name) {
  constexpr size_t maxBytes = 1000;
  const auto isControl = [](unsigned char letter) { return letter < ' ' || letter == 0x7F; };
  if (trimmed(name).empty() || name.size() > maxBytes || std::ranges::any_of(name, isControl)) {
    node.refuse(fmt::format("a name of 1 to {} bytes without control characters", maxBytes));
  }
}

void checkClaim(const Node& node, const Claim& claim) {
  const bool hasOwnTest = claim.metric == common_metric::frameDistance && !claim.growth;
  if (!claim.atLeast && !claim.atMost && !hasOwnTest)
    node.fail("a claim needs at_least, at_most or both");
  if (!claim.of && claim.metric != common_metric::fp16RateRatio) {
    node.fail("a claim needs \"of\", the variant that it speaks of");
  }
  if (claim.growth && (claim.over || claim.grid || claim.error))
    node.fail("a growth claim fits one variant over all grids, so it takes no over, grid or error");
  if (claim.fromGrid && !claim.growth)
    node.fail("from_grid is for a growth claim; others take grid");
}

}  // namespace

JsonArray readListOrRange(const Node& node) {
  if (!node.value().is_object()) {
    if (!node.value().is_array()) node.refuse(R"(a list, or {"from", "to", "step"})");
    return node.array();
  }
  const Range range = rangeCodec().decode(node);
  if (range.to < range.from) node.member("to").refuse("a number that is not below \"from\"");
  const double count = std::floor((range.to - range.from) / range.step + 1e-9) + 1;
  if (count > static_cast<double>(maxCases)) {
    node.fail(fmt::format("the range has {:.0f} values; the limit is {}", count, maxCases));
  }
  JsonArray values;
  for (int i = 0; i < static_cast<int>(count); ++i) {
    // Twelve digits turn 1.6500000000000001 back into what was meant.
    values.push_back(parseJson(fmt::format("{:.12g}", range.from + i * range.step), "range"));
  }
  return values;
}

Json listOrRangeSchema(const Json& itemSchema) {
  return eitherSchema(listSchema(itemSchema, 0, anyLength), rangeCodec().schema);
}

const Codec<std::string>& nameCodec() {
  static const Codec<std::string> name = checked(text(), checkName);
  return name;
}

const Codec<std::string>& pathCodec() {
  static const Codec<std::string> path = checked(nameCodec(), [](const Node&, std::string& text) {
    text = replaceAll(text, "\\", "/");
    while (text.size() > 1 && text.ends_with('/')) text.pop_back();
    while (text.starts_with("./")) text.erase(0, text.find_first_not_of('/', 1));
  });
  return path;
}

const Codec<Grid>& gridCodec() {
  static const Codec<int> side = integer(smallestSide, largestSide);
  static const Codec<Grid> sides = vectorOf<Grid>(side);
  static const Codec<Grid> grid{[](const Node& node, Grid& value) {
                                  value = node.value().get_ptr<const JsonArray*>()
                                              ? sides.decode(node)
                                              : Grid(side.decode(node));
                                },
                                sides.write, eitherSchema(side.schema, sides.schema)};
  return grid;
}

const Codec<std::vector<Grid>>& gridsCodec() {
  static const Codec<std::vector<Grid>> grids =
      checked(list(gridCodec(), 1, maxCases), [](const Node& node, const std::vector<Grid>& all) {
        std::set<std::string> seen;
        for (size_t i = 0; i < all.size(); ++i) {
          if (seen.insert(gridName(all[i])).second) continue;
          node.item(i).fail(fmt::format("duplicate grid {}; give each once", gridName(all[i])));
        }
      });
  return grids;
}

const Codec<MeasureSettings>& measureCodec() {
  static const Codec<MeasureSettings> measure = object<MeasureSettings>({
      key("start_step", &MeasureSettings::startStep, integer(0, maxStep),
          "The step of the common state from which every variant is timed."),
      key("steps", &MeasureSettings::steps, integer(1, maxStep), "Frames timed in each round."),
      key("rounds", &MeasureSettings::rounds, integer(1, maxRounds),
          "Fresh processes, each of which gives one sample."),
      key("until", &MeasureSettings::until, optional(number(0, 1e6)),
          "Add rounds to each case until it can be gated at this percentage. 0 adds none."),
      key("max_rounds", &MeasureSettings::maxRounds, optional(integer(1, maxRounds)),
          "The most rounds that `until` may lead to. By default 40."),
  });
  return measure;
}

const Codec<CaptureSettings>& captureCodec() {
  static const Codec<CaptureSettings> capture = object<CaptureSettings>({
      key("steps", &CaptureSettings::steps, captureStepsCodec(), "Steps whose frames are written."),
      key("size", &CaptureSettings::size, vectorOf<glm::ivec2>(integer(1, 8192)),
          "Pixels, also for the timed frames."),
      key("fields", &CaptureSettings::fields, flag(), "Write the fields as .npy files too."),
      key("look", &CaptureSettings::judged, flag(), "Judge the frames against a reference run."),
      key("formats", &CaptureSettings::formats, list(choice<FileFormat>(), 0, 4),
          "What to write. The PNG frames always are, because runs are compared by them."),
  });
  return capture;
}

Codec<Claim> claimCodec(const WorkloadInfo& workload) {
  const Codec<std::string> metric = oneNameOf(workload.claimMetrics());
  return checked(
      object<Claim>({
          required(key("text", &Claim::text, nameCodec())),
          key("published", &Claim::published, text(), "The figure as its source gives it."),
          required(key("metric", &Claim::metric, metric)),
          key("of", &Claim::of, optional(text()), "The variant that is measured."),
          key("over", &Claim::over, optional(text()),
              "A variant to divide by, or for look_error to compare with."),
          key("grid", &Claim::grid, optional(gridCodec()), "By default the largest that ran."),
          key("growth", &Claim::growth, flag(), "Test k in a fit of the metric to cells^k."),
          key("from_grid", &Claim::fromGrid, optional(gridCodec()),
              "The smallest grid of that fit."),
          key("at_least", &Claim::atLeast, optional(number())),
          key("at_most", &Claim::atMost, optional(number())),
          key("error", &Claim::error, optional(metric), "A metric to show beside it."),
          key("gate", &Claim::gate, flag(),
              "A budget: unless it holds, the run and its comparison fail."),
      }),
      checkClaim);
}

}  // namespace pyro
