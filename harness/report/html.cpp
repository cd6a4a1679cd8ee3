#include "report/html.hpp"

#include <map>
#include <set>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/picture.hpp"
#include "base/text.hpp"
#include "record/folder.hpp"
#include "report/sections.hpp"
#include "report/tables.hpp"

namespace pyro {
namespace {

// The frames in a report take no more than about this, so that it opens at once.
constexpr size_t frameBudgetBytes = size_t{8} << 20U;

std::string_view asset(std::string_view name) {
  return std::ranges::find(embeddedReportAssets(), name, &EmbeddedFile::name)->bytes;
}

Json sectionsOf(const std::vector<Section>& sections) {
  JsonArray list;
  for (const Section& section : sections) {
    list.emplace_back(JsonObject{{"title", section.title},
                                 {"explanation", section.explanation},
                                 {"table", section.table.json()}});
  }
  return list;
}

struct FrameFile {
  const CaseRecord* record;
  const Totals* totals;
  size_t bytes;
};

// The frames that are on disk, those of the largest grids first.
std::vector<FrameFile> framesOf(const Run& run) {
  std::vector<FrameFile> frames;
  for (const CaseRecord& record : run.cases) {
    if (!record.capture) continue;
    for (const Totals& totals : record.capture->totals) {
      std::error_code missing;
      const size_t bytes =
          std::filesystem::file_size(framePath(run.folder, record.subject, totals.step), missing);
      if (!missing) frames.push_back({&record, &totals, bytes});
    }
  }
  std::ranges::stable_sort(frames, std::greater(), [](const FrameFile& each) {
    return cellCount(each.record->subject.grid);
  });
  return frames;
}

// Adds the run's frames to `pictures`, each distinct one once, and returns where they belong.
Json embedFrames(const Run& run, size_t budget, Json& pictures) {
  const std::vector<FrameFile> frames = framesOf(run);
  size_t total = 0;
  for (const FrameFile& frame : frames) total += frame.bytes;
  const int shrink = total > budget ? 2 : 1;

  JsonArray places;
  size_t used = 0;
  for (const auto& [record, totals, bytes] : frames) {
    if (used > budget) break;
    std::string png = readFrame(run, *record, *totals);
    const std::string id = hashText(png) + std::to_string(shrink);
    if (!pictures.contains(id)) {
      const std::string source = framePath(run.folder, record->subject, totals->step);
      if (shrink > 1) png = encodePng(shrunk(decodePng(png, source), shrink));
      used += png.size();
      pictures[id] = base64(png);
    }
    places.emplace_back(JsonObject{{"variant", record->subject.variant},
                                   {"grid", gridName(record->subject.grid)},
                                   {"step", totals->step},
                                   {"picture", id}});
  }
  return JsonObject{{"shrink", shrink},
                    {"omitted", frames.size() - places.size()},
                    {"places", std::move(places)}};
}

Json stagesOf(const WorkloadInfo& workload) {
  Json stages = Json::array();
  for (const Timer& timer : workload.timers) {
    if (timer.name != frameTimer) stages.push_back(timer.name);
  }
  return stages;
}

// The metrics that time is plotted against.
Json errorsOf(const WorkloadInfo& workload) {
  JsonArray errors{common_metric::lookError, common_metric::lookErrorFinest};
  for (const Metric& metric : workload.metrics) {
    if (metric.better == Metric::Better::lower && !metric.heading.empty())
      errors.emplace_back(metric.name);
  }
  return errors;
}

// `latest` is the last run of its scenario and GPU model, whose name for the model stands for all.
Json runData(const Run& run, const Run& latest) {
  const RunHeader& header = run.header;
  Json data = JsonObject{{"scenario", header.scenario.name},
                         {"description", header.scenario.description},
                         {"device", latest.header.device.name},
                         {"labels", describeLabels(header.labels)},
                         {"driver", header.driver},
                         {"time", header.time},
                         {"commit", header.build.commit},
                         {"version", header.build.version},
                         {"lines", describeRun(run)},
                         {"stages", stagesOf(run.workload())},
                         {"errors", errorsOf(run.workload())},
                         {"summary", summaryTable(run).json()}};
  if (&run != &latest) return data;
  data["wrong"] = describeWrongCases(run);
  data["warnings"] = run.workload().warningsOn(run);
  data["passes"] = passesTable(run).json();
  data["findings"] = sectionsOf(findingSections(run));
  data["cases"] = sectionsOf({casesSection(run)}).front();
  return data;
}

// `page` with each {{name}} replaced. What is put in is not searched again.
std::string filled(std::string_view page,
                   const std::map<std::string_view, std::string_view>& parts) {
  std::string text;
  for (size_t open = page.find("{{"); open != std::string_view::npos; open = page.find("{{")) {
    const size_t close = page.find("}}", open);
    const std::string_view name = page.substr(open + 2, close - open - 2);
    text.append(page.substr(0, open)).append(parts.contains(name) ? parts.at(name) : asset(name));
    page.remove_prefix(close + 2);
  }
  return text.append(page);
}

}  // namespace

std::string htmlReport(std::span<const Run> runs) {
  // The latest run of each GPU model and scenario is shown in full, and earlier ones only in
  // trends.
  const auto latestOf = [&](const Run& run) -> const Run& {
    return *std::find_if(runs.rbegin(), runs.rend(), [&](const Run& other) {
      return other.header.device.model().isSameAs(run.header.device.model()) &&
             other.header.scenario.name == run.header.scenario.name;
    });
  };
  const auto isLatest = [&](const Run& run) { return &latestOf(run) == &run; };
  const size_t frameBytes =
      frameBudgetBytes / static_cast<size_t>(std::ranges::count_if(runs, isLatest));

  Json pictures = JsonObject{};
  JsonArray list;
  for (const Run& run : runs) {
    list.push_back(runData(run, latestOf(run)));
    if (isLatest(run)) list.back()["frames"] = embedFrames(run, frameBytes, pictures);
  }
  // With no "<" in it, no name can end the script element or open a comment.
  const std::string data = replaceAll(oneLine(std::move(list)), "<", "\\u003c");
  const std::string title = escapeXml(runs.back().header.scenario.name);
  const std::string pictureData = oneLine(std::move(pictures));
  return filled(asset("page.html"), {{"title", title}, {"runs", data}, {"pictures", pictureData}});
}

}  // namespace pyro
