#include "analysis/history.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "analysis/blame.hpp"
#include "record/compatibility.hpp"
#include "record/series.hpp"
#include "scenario/document.hpp"

namespace pyro {
namespace {

// Whether the sections that decide the common state are the same.
bool haveSameScene(const Measured& before, const Measured& after) {
  return std::ranges::all_of(after.run->workload().sections, [&](const SectionOption& section) {
    return section.overriding != SectionOption::Override::changesState ||
           sectionOf(before.record->subject, before.run->header.scenario, section.name) ==
               sectionOf(after.record->subject, after.run->header.scenario, section.name);
  });
}

// From a few nights on each side, short of any other change.
std::optional<std::string> passOf(const std::vector<Measured>& nights,
                                  const std::vector<ChangePoint>& points, size_t index) {
  const ChangePoint& point = points[index];
  const size_t reach = point.kind == ChangeKind::step || point.kind == ChangeKind::creep ? 5 : 1;
  const size_t first = std::max(index > 0 ? std::min(points[index - 1].to, point.from) : 0,
                                point.from - std::min(point.from, reach - 1));
  const size_t last = std::min(
      index + 1 < points.size() ? std::max(points[index + 1].from, point.to) : nights.size() - 1,
      point.to + reach - 1);
  Records slow;
  Records fast;
  for (size_t i = first; i <= point.from; ++i) fast.push_back(nights[i].record);
  for (size_t i = point.to; i <= last; ++i) slow.push_back(nights[i].record);
  const auto msOf = [](const Records& side) {
    return timeOf(*side.front(), frameTimer).value_or(Figure()).value;
  };
  if (point.kind == ChangeKind::bimodal ? msOf(slow) < msOf(fast) : point.size < 0)
    std::swap(slow, fast);
  return blamePass(fast, slow, frameTimer, nights.back().run->workload());
}

// See ChangeSearch::versions. A new commit or build alone does not count, since every night has
// one.
std::vector<size_t> versionsOf(const std::vector<Measured>& nights) {
  std::vector<size_t> versions{0};
  for (size_t i = 1; i < nights.size(); ++i) {
    const bool differs =
        describeShaderChange(nights[i - 1].run->header, nights[i].run->header) ||
        std::ranges::any_of(differencesBetween(nights[i - 1], nights[i]),
                            [](const Difference& each) {
                              return each.cause != Cause::code && each.cause != Cause::device;
                            });
    versions.push_back(versions.back() + (differs ? 1 : 0));
  }
  return versions;
}

}  // namespace

std::vector<Difference> differencesBetween(const RunHeader& old, const RunHeader& now) {
  std::vector<Difference> found;
  const auto compare = [&](Cause cause, std::string_view what, const std::string& first,
                           const std::string& second) {
    if (first != second) found.push_back({cause, fmt::format("{}: {} -> {}", what, first, second)});
  };
  if (!old.device.model().isSameAs(now.device.model()))
    compare(Cause::device, "device", old.device.name, now.device.name);
  if (old.profile != now.profile) found.push_back({Cause::settings, "the profile changed"});
  if (old.device.minimalLimits != now.device.minimalLimits)
    found.push_back({Cause::settings, "--minimal-limits changed"});
  compare(Cause::driver, "driver", old.driver, now.driver);
  if (const auto shaders = describeShaderChange(old, now)) found.push_back({Cause::code, *shaders});
  compare(Cause::code, "build", old.build.commit + " " + old.build.programHash,
          now.build.commit + " " + now.build.programHash);
  if (old.labels.contains("commit") && now.labels.contains("commit"))
    compare(Cause::code, "commit", old.labels.at("commit"), now.labels.at("commit"));
  return found;
}

std::vector<Difference> differencesBetween(const Measured& before, const Measured& after) {
  const RunHeader& old = before.run->header;
  const RunHeader& now = after.run->header;
  std::vector<Difference> found;
  for (const std::string& text :
       differences(describeCase(before.record->subject, old.scenario, old.scenario.measure),
                   describeCase(after.record->subject, now.scenario, now.scenario.measure)))
    found.push_back({haveSameScene(before, after) ? Cause::settings : Cause::scene, text, true});
  std::ranges::move(differencesBetween(old, now), std::back_inserter(found));
  // A pool of cards changes every night, so this is the cause only where nothing else can be.
  if (found.empty() && old.device.uuid != now.device.uuid)
    found.push_back(
        {Cause::device, fmt::format("card: {} -> {}", old.device.uuid, now.device.uuid)});
  return found;
}

std::map<std::string, std::vector<Measured>> timedCasesOf(const std::vector<const Run*>& runs) {
  std::map<std::string, std::vector<Measured>> cases;
  for (const Run* run : runs) {
    for (const CaseRecord& record : run->cases) {
      if (record.isTimed()) cases[record.subject.name].push_back({run, &record});
    }
  }
  return cases;
}

std::vector<Change> findHistory(const std::vector<const Run*>& runs, double smallestPercent) {
  std::vector<std::pair<std::string, std::vector<Measured>>> cases;
  for (const std::vector<const Run*>& series : seriesIn(runs))
    std::ranges::move(timedCasesOf(series), std::back_inserter(cases));
  std::vector<Change> changes;
  for (const auto& [name, nights] : cases) {
    std::vector<RoundTimes> times;
    for (const Measured& night : nights) times.push_back(logRoundTimes(*night.record));
    const bool software = nights.back().run->header.device.isSoftware();
    const std::vector<ChangePoint> points =
        findChanges(times, {std::log1p(smallestPercent / 100), cases.size(),
                            software ? softwareNoise : 0, versionsOf(nights)});
    for (size_t i = 0; i < points.size(); ++i) {
      const ChangePoint& point = points[i];
      Change change{name,
                    point.kind,
                    nights[point.night].run,
                    nights[point.from].run,
                    100 * std::expm1(point.size),
                    passOf(nights, points, i)};
      for (Difference& each : differencesBetween(nights[point.from], nights[point.to])) {
        change.cause = std::min(change.cause, each.cause);
        change.differences.push_back(std::move(each.text));
        change.redefined = change.redefined || each.redefines;
      }
      change.until = nights[point.lastNight].run;
      changes.push_back(std::move(change));
    }
  }
  std::ranges::stable_sort(changes, {}, &Change::run);
  return changes;
}

}  // namespace pyro
