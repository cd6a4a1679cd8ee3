#include "explosion/findings/results.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace pyro::explosion {
namespace {

// The largest look_error that counts as the same look. Two draws of the chaos differ by up to a
// fifth. Beyond that, a mean of 2.5 levels is hard to see even side by side.
std::optional<double> lookLimit(const Look& look) {
  return look.floor ? std::optional(1.2 * *look.floor + 2.5) : std::nullopt;
}

// "same" or "different", if the look was judged.
std::optional<std::string> lookVerdict(const Look& look) {
  if (!look.error || !look.floor) return std::nullopt;
  return look.error <= lookLimit(look) ? "same" : "different";
}

}  // namespace

std::string describeLook(const CaseRecord& record) {
  if (!record.capture || !record.capture->look.error) return "";
  const Look& look = record.capture->look;
  return fmt::format("{:.1f} {}", look.error.value_or(0), lookVerdict(look).value_or(""));
}

bool missedTolerance(const Capture& capture) {
  return capture.stop == Stop::stalled || capture.stop == Stop::capped;
}

Json Results::valuesOf(const Capture& capture) const {
  return JsonObject{{"iterations_used", capture.iterationsUsed},
                    {"stop", capture.stop ? Json(nameOf(*capture.stop)) : Json()},
                    {"look_error", capture.look.error},
                    {"look_floor", capture.look.floor},
                    {"look", lookVerdict(capture.look)},
                    {"look_error_finest", capture.look.errorFinest}};
}

Json Results::valuesOf(const Totals& totals) const {
  return JsonObject{{"look_error", totals.distance}, {"look_floor", totals.floor}};
}

std::vector<Metric> Results::errors() const {
  return {{.name = "look_error", .meaning = meaningOfLook},
          {.name = "look_error_finest",
           .meaning = "The look against an exact run at the finest grid."}};
}

std::vector<OwnResults::Column> Results::columnsOf(const Run& run) const {
  const auto toFinest = [finest = finestGridOf(run.header.scenario)](const CaseRecord& record) {
    return record.capture && record.subject.grid != finest
               ? rounded(record.capture->look.errorFinest, 2)
               : "";
  };
  return {{"look", meaningOfLook, describeLook}, {"to finest", errors().back().meaning, toFinest}};
}

std::optional<std::string> Results::noteOn(const Capture& capture) const {
  if (!capture.stop || capture.stop == Stop::fixed) return std::nullopt;
  return fmt::format("{} after {}", nameOf(*capture.stop), capture.iterationsUsed.value_or(0));
}

std::optional<std::string> Results::summaryOf(const Run& run) const {
  size_t judged = 0;
  std::vector<std::string> different;
  for (const CaseRecord& record : run.cases) {
    const auto look = record.capture ? lookVerdict(record.capture->look) : std::nullopt;
    judged += look.has_value();
    if (look == "different") different.push_back(record.subject.name);
  }
  if (judged == 0) return std::nullopt;
  return fmt::format("Looking the same as an exact run: {} of {}.{}", judged - different.size(),
                     counted(judged, "case"),
                     different.empty() ? "" : fmt::format(" Different: {}.", someOf(different)));
}

std::optional<std::string> Results::doubtOnTime(const Capture& capture) const {
  return missedTolerance(capture) ? std::optional("missed its tolerance") : std::nullopt;
}

std::vector<OwnResults::GatedError> Results::gatedErrors(const Run& oldRun, const Capture& before,
                                                         const Run& newRun,
                                                         const Capture& after) const {
  const Scenario& oldScenario = oldRun.header.scenario;
  const Scenario& newScenario = newRun.header.scenario;
  if (oldScenario.capture.steps != newScenario.capture.steps) return {};
  // Any change of rounding draws the chaos anew, and so moves the error by about its floor.
  const double noise = before.look.floor.value_or(0);
  std::vector<GatedError> gated{{"look_error", before.look.error, after.look.error, noise}};
  if (finestGridOf(oldScenario) == finestGridOf(newScenario))
    gated.push_back({"look_error_finest", before.look.errorFinest, after.look.errorFinest, noise});
  return gated;
}

std::optional<double> Results::distanceFrom(const Capture& capture,
                                            const std::string& variant) const {
  const auto found =
      std::ranges::find(capture.look.fromVariants, variant, &Look::FromVariant::variant);
  return found == capture.look.fromVariants.end() ? std::nullopt : std::optional(found->error);
}

std::optional<double> Results::distanceLimit(const Capture& capture) const {
  return lookLimit(capture.look);
}

}  // namespace pyro::explosion
