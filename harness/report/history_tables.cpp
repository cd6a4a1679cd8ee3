#include "report/history_tables.hpp"

#include <fmt/core.h>
#include <span>

#include "base/text.hpp"
#include "report/sections.hpp"

namespace pyro {
namespace {

std::string describeSize(const Change& change) {
  if (change.kind == ChangeKind::bimodal)
    return fmt::format("bimodal: two times, {:.1f}% apart, until {}", change.percent,
                       change.until->header.time);
  const std::string size = fmt::format("{:+.1f}%", change.percent);
  if (change.kind == ChangeKind::outlier) return size + ", an outlier of one night";
  return change.kind == ChangeKind::creep ? size + ", a creep since " + change.since->header.time
                                          : size;
}

Json labelOf(const Run& run, const char* name) {
  return run.header.labels.contains(name) ? Json(run.header.labels.at(name)) : Json();
}

// It is empty if all the runs are from one GPU model.
std::string deviceAmong(const std::vector<Run>& runs, const Run& run) {
  const auto isOther = [&](const Run& other) {
    return !other.header.device.model().isSameAs(run.header.device.model());
  };
  return std::ranges::any_of(runs, isOther) ? run.header.device.name : "";
}

}  // namespace

Table historyTable(const std::vector<Run>& runs, const std::vector<Change>& changes) {
  Table table{{"run", "time", "labels", "device", "driver", "case", "status", "rounds", "frame_ms",
               "frame_ms_low", "frame_ms_high"}};
  std::vector<Timer> timers;
  for (const Run& run : runs) {
    for (const Timer& timer : run.workload().timers) {
      if (std::ranges::count(timers, timer.name, &Timer::name) == 0) timers.push_back(timer);
    }
  }
  for (const Timer& stage : std::span(timers).subspan(1)) table.columns.push_back(stage.column());
  table.columns.insert(table.columns.end(),
                       {"change", "change_percent", "blamed_pass", "cause", "commit", "branch"});
  for (const Run& run : runs) {
    const RunHeader& header = run.header;
    for (const CaseRecord& record : run.cases) {
      JsonArray row{run.folder.string(),     header.time,         describeLabels(header.labels),
                    header.device.name,      header.driver,       record.subject.name,
                    nameOf(record.status()), record.rounds.size()};
      for (const Timer& timer : timers) {
        const std::optional<Figure> time = timeOf(record, timer.name);
        row.push_back(time ? Json(time->value) : Json());
        if (timer.name == frameTimer)
          row.insert(row.end(), {time.value_or(Figure{}).low, time.value_or(Figure{}).high});
      }
      const auto change = std::ranges::find_if(changes, [&](const Change& each) {
        return each.run == &run && each.caseName == record.subject.name;
      });
      if (change != changes.end())
        row.insert(row.end(), {nameOf(change->kind), change->percent, change->blamedPass,
                               nameOf(change->cause)});
      row.resize(table.columns.size() - 2);
      row.insert(row.end(), {labelOf(run, "commit"), labelOf(run, "branch")});
      table.rows.push_back(std::move(row));
    }
  }
  return table;
}

Table passHistoryTable(const std::vector<Run>& runs) {
  Table table{{"run", "time", "commit", "branch", "device", "driver", "case", "stage", "pass", "ms",
               "ms_low", "ms_high"}};
  for (const Run& run : runs) {
    const RunHeader& header = run.header;
    for (const CaseRecord& record : run.cases) {
      if (!record.isTimed()) continue;
      for (const PassTime& pass : passTimes(record)) {
        const Figure time = timeOfPass(record, pass.pass);
        table.rows.push_back({run.folder.string(), header.time, labelOf(run, "commit"),
                              labelOf(run, "branch"), header.device.name, header.driver,
                              record.subject.name, pass.stage, pass.pass, time.value, time.low,
                              time.high});
      }
    }
  }
  return table;
}

Table timesTable(const std::vector<Run>& runs) {
  Table table{{"run", "device", "case", "frame ms", "note"}};
  for (const Run& run : runs) {
    const std::string device = deviceAmong(runs, run);
    for (const CaseRecord& record : run.cases) {
      table.rows.push_back(
          {nameRun(run), device, record.subject.name,
           record.isTimed() ? withError(timeOf(record, frameTimer)) : nameOf(record.status()),
           record.failedCheck() ? "WRONG: it fails its check" : ""});
    }
  }
  table.dropEmptyColumns();
  return table;
}

Table passTimesTable(const std::vector<Run>& runs) {
  Table table{{"run", "device", "case", "pass", "ms"}};
  for (const Run& run : runs) {
    const std::string device = deviceAmong(runs, run);
    for (const CaseRecord& record : run.cases) {
      if (!record.isTimed()) continue;
      for (const PassTime& pass : passTimes(record))
        table.rows.push_back({nameRun(run), device, record.subject.name, pass.pass,
                              withError(timeOfPass(record, pass.pass))});
    }
  }
  table.dropEmptyColumns();
  return table;
}

Table changesTable(const std::vector<Run>& runs, const std::vector<Change>& changes) {
  Table table{{"run", "device", "case", "change", "blamed pass", "cause", "what differs"}};
  for (const Change& change : changes) {
    table.rows.push_back({nameRun(*change.run), deviceAmong(runs, *change.run), change.caseName,
                          describeSize(change), change.blamedPass, nameOf(change.cause),
                          join(change.differences, "; ")});
  }
  table.dropEmptyColumns();
  return table;
}

Json historyJson(const std::vector<Run>& runs, const std::vector<Change>& changes) {
  JsonArray list;
  for (const Change& change : changes) {
    list.emplace_back(JsonObject{{"case", change.caseName},
                                 {"run", change.run->folder.string()},
                                 {"change_percent", change.percent},
                                 {"blamed_pass", change.blamedPass},
                                 {"labels", codec::dictionary().write(change.run->header.labels)},
                                 {"time", change.run->header.time},
                                 {"kind", nameOf(change.kind)},
                                 {"since", change.since->folder.string()},
                                 {"cause", nameOf(change.cause)},
                                 {"differences", change.differences},
                                 {"device", change.run->header.device.name},
                                 {"commit", labelOf(*change.run, "commit")},
                                 {"branch", labelOf(*change.run, "branch")}});
  }
  return JsonObject{{"changes", std::move(list)}, {"rows", historyTable(runs, changes).records()}};
}

}  // namespace pyro
