#include <fmt/core.h>

#include <set>

#include "analysis/change_points.hpp"
#include "analysis/history.hpp"
#include "record/figures.hpp"
#include "report/page.hpp"
#include "report/page_parts.hpp"

namespace pyro {
namespace {

using Nights = std::vector<const Run*>;
// What changed before a night, by the night and the kind of change.
using Marks = std::map<std::pair<size_t, Cause>, std::set<std::string>>;

size_t placeOf(const Run* run, const Nights& nights) {
  return static_cast<size_t>(std::ranges::find(nights, run) - nights.begin());
}

// Its times by timer and night, and the nights on which it was redefined or wrong.
Json seriesOf(const std::vector<Measured>& series, const Nights& nights, Marks& marks) {
  Json times = Json::object();
  const auto add = [&](const std::string& column, const auto& timeIn) {
    JsonArray figures(nights.size());
    for (const Measured& each : series)
      figures[placeOf(each.run, nights)] = figureJson(timeIn(*each.record));
    times[column] = std::move(figures);
  };
  for (const Timer& timer : nights.back()->workload().timers) {
    add(timer.column(), [&](const CaseRecord& record) { return timeOf(record, timer.name); });
  }
  add(std::string(common_metric::wallMs), wallTimeOf);

  const Case& subject = series.back().record->subject;
  std::set<size_t> redefined;
  std::set<size_t> wrong;
  std::vector<RoundTimes> rounds;
  for (size_t i = 0; i < series.size(); ++i) {
    const size_t night = placeOf(series[i].run, nights);
    rounds.push_back(logRoundTimes(*series[i].record));
    if (series[i].record->failedCheck()) wrong.insert(night);
    if (i == 0) continue;
    for (const Difference& each : differencesBetween(series[i - 1], series[i])) {
      if (!each.redefines) continue;
      redefined.insert(night);
      marks[{night, each.cause}].insert(each.cause == Cause::scene
                                            ? each.text
                                            : fmt::format("{} in {}", each.text, subject.variant));
    }
  }
  return JsonObject{{"case", subject.name},      {"grid", gridName(subject.grid)},
                    {"times", std::move(times)}, {"judged", showsNoise(rounds)},
                    {"redefined", redefined},    {"wrong", wrong}};
}

// The code may change every night, so it gets no mark.
Marks marksOfRuns(const Nights& nights) {
  Marks marks;
  for (size_t i = 1; i < nights.size(); ++i) {
    for (const Difference& each : differencesBetween(nights[i - 1]->header, nights[i]->header)) {
      if (each.cause != Cause::code) marks[{i, each.cause}].insert(each.text);
    }
  }
  return marks;
}

const char* verdictOn(const Change& change) {
  if (change.kind == ChangeKind::outlier) return "outlier";
  if (change.kind == ChangeKind::bimodal) return "bimodal";
  if (change.redefined) return "redefined";
  return change.percent > 0 ? "slower" : "faster";
}

}  // namespace

Json trendData(const Nights& nights, double thresholdPercent) {
  JsonArray dates;
  for (const Run* night : nights) {
    const Labels& labels = night->header.labels;
    dates.emplace_back(JsonObject{{"time", night->header.time},
                                  {"commit", labels.contains("commit") ? labels.at("commit") : ""},
                                  {"labels", describeLabels(labels)}});
  }
  Marks marks = marksOfRuns(nights);
  JsonArray cases;
  for (const auto& [name, series] : timedCasesOf(nights))
    cases.push_back(seriesOf(series, nights, marks));
  JsonArray markList;
  for (const auto& [place, texts] : marks) {
    markList.emplace_back(
        JsonObject{{"night", place.first}, {"kind", nameOf(place.second)}, {"texts", texts}});
  }
  JsonArray changes;
  for (const Change& change : findHistory(nights, thresholdPercent)) {
    changes.emplace_back(JsonObject{{"case", change.caseName},
                                    {"verdict", verdictOn(change)},
                                    {"until", placeOf(change.until, nights)},
                                    {"since", placeOf(change.since, nights)},
                                    {"creep", change.kind == ChangeKind::creep},
                                    {"percent", change.percent},
                                    {"pass", change.blamedPass},
                                    {"cause", nameOf(change.cause)},
                                    {"differences", change.differences}});
  }
  return JsonObject{{"threshold", thresholdPercent},
                    {"nights", std::move(dates)},
                    {"cases", std::move(cases)},
                    {"marks", std::move(markList)},
                    {"changes", std::move(changes)}};
}

}  // namespace pyro
