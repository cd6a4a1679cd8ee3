#include "report/tables.hpp"

#include <span>

#include "analysis/claims.hpp"
#include "scenario/paths.hpp"

namespace pyro {
namespace {

// NAME, NAME_low and NAME_high.
void addFigure(Json& row, const std::string& name, const std::optional<Figure>& figure) {
  row[name] = figure ? Json(figure->value) : Json();
  row[name + "_low"] = figure.value_or(Figure{}).low;
  row[name + "_high"] = figure.value_or(Figure{}).high;
}

// The columns that follow from what the workload declares.
Json declaredValues(const CaseRecord& record, const Run& run) {
  Json row = shownValues(record.subject.sections, run.header.scenario);
  for (const Option& setting : run.workload().settings)
    row[setting.name] = memberOf(record.subject.settings, setting.name);
  for (const Timer& timer : run.workload().timers)
    addFigure(row, timer.column(), timeOf(record, timer.name));
  for (const Metric& metric : run.workload().metrics)
    row[metric.name] =
        record.capture ? valueOf(record.capture->metrics, metric.name) : std::nullopt;
  return row;
}

// Those, and the columns that any workload may list.
Json summaryValues(const CaseRecord& record, const Run& run, const CaseIndex& index) {
  const Capture capture = record.capture.value_or(Capture{});
  const std::optional<CheckVerdict> check = record.check();
  Json row = declaredValues(record, run);
  row.update(JsonObject{{"case", record.subject.name},
                        {"scenario", run.header.scenario.name},
                        {"variant", record.subject.variant},
                        {"grid", gridName(record.subject.grid)},
                        {"status", nameOf(record.status())},
                        {"reason", record.reason()},
                        {"memory_mib", capture.memoryMib},
                        {"rounds", record.rounds.size()},
                        {"disturbed_rounds", disturbedRounds(record)},
                        {"check", check ? Json(nameOf(*check)) : Json()},
                        {"check_fault", capture.checkFault}});
  row.update(ownResultsOf(run.workload()).valuesOf(capture));
  addFigure(row, "speedup", index.speedup(record));
  addFigure(row, "wall_ms", wallTimeOf(record));
  return row;
}

}  // namespace

Bandwidth bandwidthOf(const PassTime& pass, const RunHeader& header) {
  if (pass.ms <= 0 || pass.bytes <= 0 || header.copyGbPerS <= 0) return {};
  const double gbPerS = pass.bytes / pass.ms / 1e6;
  return {gbPerS, 100 * gbPerS / header.copyGbPerS};
}

Table summaryTable(const Run& run) {
  const CaseIndex index(run);
  Table table{run.workload().summaryColumns};
  const Json declared = declaredValues({}, run);
  for (const auto& column : declared.items()) table.addColumnIfNew(column.key());
  for (const CaseRecord& record : run.cases) table.addRecord(summaryValues(record, run, index));
  return table;
}

Table passesTable(const Run& run) {
  Table table{{"case", "stage", "pass", "ms", "bytes", "gb_per_s", "percent_of_copy", "registers",
               "shared_bytes", "ms_low", "ms_high", "cached_or_compressed", "spills"}};
  for (const CaseRecord& record : run.cases) {
    for (const PassTime& pass : passTimes(record)) {
      const Bandwidth bandwidth = bandwidthOf(pass, run.header);
      const Figure ms = timeOfPass(record, pass.pass);
      table.rows.push_back({record.subject.name, pass.stage, pass.pass, pass.ms, pass.bytes,
                            bandwidth.gbPerS, bandwidth.percentOfCopy, pass.registers,
                            pass.sharedBytes, ms.low, ms.high, bandwidth.beatsTheMemory(),
                            pass.spills});
    }
  }
  return table;
}

Table totalsTable(const Run& run) {
  Table table{run.workload().totalsColumns};
  for (const Metric& metric : run.workload().stepMetrics) table.addColumnIfNew(metric.name);
  for (const CaseRecord& record : run.cases) {
    if (!record.capture) continue;
    for (const Totals& at : record.capture->totals) {
      Json row = JsonObject{{"case", record.subject.name}, {"step", at.step}};
      row.update(ownResultsOf(run.workload()).valuesOf(at));
      row.update(at.metrics);
      table.addRecord(row);
    }
  }
  return table;
}

Table samplesTable(const Run& run) {
  Table table{{"case", "round", "step"}};
  for (const Timer& timer : run.workload().timers) table.columns.push_back(timer.column());
  table.columns.insert(table.columns.end(),
                       {"disturbed", "clock_mhz", "temperature_c", "power_w", "wall_ms"});
  const std::optional<std::string>& count = run.workload().frameCount;
  if (count) table.columns.push_back(*count);
  for (const CaseRecord& record : run.cases) {
    for (const Round& round : record.rounds) {
      const Telemetry sensors = round.telemetry.value_or(Telemetry{});
      for (size_t i = 0; i < round.times(frameTimer).size(); ++i) {
        const int step = run.header.scenario.measure.startStep + 1 + static_cast<int>(i);
        JsonArray row{record.subject.name, round.number, step};
        for (const Timer& timer : run.workload().timers)
          row.emplace_back(round.times(timer.name)[i]);
        row.insert(row.end(), {round.telemetry ? Json(round.disturbed()) : Json(), sensors.clockMhz,
                               sensors.temperatureC, sensors.powerW,
                               round.wallMs.empty() ? Json() : Json(round.wallMs[i])});
        if (count) row.push_back(round.counts.empty() ? Json() : Json(round.counts[i]));
        table.rows.push_back(std::move(row));
      }
    }
  }
  return table;
}

Table claimsTable(const Run& run) {
  Table table{{"claim", "published", "metric", "of", "over", "grid", "at_least", "at_most",
               "measured", "measured_low", "measured_high", "error_metric", "error_of",
               "error_over", "verdict", "note", "gate"}};
  for (const ClaimResult& result : testClaims(run)) {
    const Claim& claim = result.claim;
    const Figure measured = result.measured.value_or(Figure{});
    table.rows.push_back({claim.text, claim.published, claim.metric, claim.of, claim.over,
                          result.grids, claim.atLeast, claim.atMost,
                          result.measured ? Json(measured.value) : Json(), measured.low,
                          measured.high, claim.error, result.errorOf, result.errorOver,
                          nameOf(result.verdict), result.note, claim.gate});
  }
  if (!run.workload().takesGrids) table.dropColumn("grid");
  return table;
}

}  // namespace pyro
