#include "report/tables.hpp"

#include <span>

#include "analysis/claims.hpp"
#include "scenario/codecs.hpp"

namespace pyro {
namespace {

// The settings of the first release stand after `grid`. Later ones go last, like any new column.
constexpr size_t leadingSettings = 16;

Json valueOf(const std::optional<Figure>& figure) {
  return figure ? Json(figure->value) : Json();
}

Json lowOf(const std::optional<Figure>& figure) {
  return figure ? Json(figure->low) : Json();
}

Json highOf(const std::optional<Figure>& figure) {
  return figure ? Json(figure->high) : Json();
}

Json::Object summaryRow(const CaseRecord& record, const Run& run, const CaseIndex& index) {
  const Case& subject = record.subject;
  const Capture capture = record.capture.value_or(Capture{});
  Json::Object row{{"case", subject.name},
                   {"scenario", run.header.scenario.name},
                   {"variant", subject.variant},
                   {"grid", gridName(subject.setup.grid)}};
  const auto addSettings = [&](size_t first, size_t end) {
    for (size_t i = first; i < end; ++i) {
      row.emplace_back(settingKeys()[i].name, settingKeys()[i].codec.write(subject.setup.settings));
    }
  };
  addSettings(0, leadingSettings);
  const auto frame = timeOf(record, Timer::frame);
  const auto speedup = index.speedup(record);
  row.insert(row.end(), {{"status", nameOf(record.status())},
                         {"reason", record.reason()},
                         {"frame_ms", valueOf(frame)},
                         {"frame_ms_low", lowOf(frame)},
                         {"frame_ms_high", highOf(frame)}});
  const auto stages = std::span(allTimers).subspan(1);
  for (const Timer stage : stages)
    row.emplace_back(nameOf(stage) + "_ms", valueOf(timeOf(record, stage)));
  row.insert(row.end(), {{"speedup", valueOf(speedup)},
                         {"memory_mib", capture.memoryMib},
                         {"iterations_used", capture.iterationsUsed},
                         {"stop", capture.stop ? Json(nameOf(*capture.stop)) : Json()}});
  for (const auto& [name, member] : accuracyColumns)
    row.emplace_back(name, capture.accuracy.*member);
  for (const Timer stage : stages) {
    row.emplace_back(nameOf(stage) + "_ms_low", lowOf(timeOf(record, stage)));
    row.emplace_back(nameOf(stage) + "_ms_high", highOf(timeOf(record, stage)));
  }
  row.insert(row.end(), {{"speedup_low", lowOf(speedup)},
                         {"speedup_high", highOf(speedup)},
                         {"rounds", record.rounds.size()},
                         {"disturbed_rounds", disturbedRounds(record)}});
  const auto wall = wallTimeOf(record);
  row.insert(row.end(), {{"look_error", capture.look.error},
                         {"look_floor", capture.look.floor},
                         {"look", lookVerdict(capture.look)},
                         {"look_error_finest", capture.look.errorFinest},
                         {"check", capture.check ? Json(nameOf(*capture.check)) : Json()},
                         {"check_fault", capture.checkFault},
                         {"wall_ms", valueOf(wall)},
                         {"wall_ms_low", lowOf(wall)},
                         {"wall_ms_high", highOf(wall)},
                         {"samples_per_cell", subject.setup.render.samplesPerCell},
                         {"shadow_steps", subject.setup.render.shadowSteps}});
  addSettings(leadingSettings, settingKeys().size());
  return row;
}

}  // namespace

Bandwidth bandwidthOf(const PassTime& pass, const RunHeader& header) {
  if (pass.ms <= 0 || header.copyGbPerS <= 0) return {};
  const double gbPerS = pass.bytes / pass.ms / 1e6;
  return {gbPerS, 100 * gbPerS / header.copyGbPerS};
}

Table summaryTable(const Run& run) {
  const CaseIndex index(run);
  Table table;
  for (const auto& column : summaryRow({}, run, index)) table.columns.push_back(column.first);
  for (const CaseRecord& record : run.cases) {
    Json::Array& row = table.rows.emplace_back();
    for (auto& column : summaryRow(record, run, index)) row.push_back(std::move(column.second));
  }
  return table;
}

Table passesTable(const Run& run) {
  Table table{{"case", "stage", "pass", "ms", "bytes", "gb_per_s", "percent_of_copy", "registers",
               "shared_bytes", "ms_low", "ms_high", "cached_or_compressed"}};
  for (const CaseRecord& record : run.cases) {
    for (const PassTime& pass : passTimes(record)) {
      const Bandwidth bandwidth = bandwidthOf(pass, run.header);
      const Figure ms = timeOfPass(record, pass.pass);
      table.rows.push_back({record.subject.name, pass.stage, pass.pass, pass.ms, pass.bytes,
                            bandwidth.gbPerS, bandwidth.percentOfCopy, pass.registers,
                            pass.sharedBytes, ms.low, ms.high, bandwidth.beatsTheMemory()});
    }
  }
  return table;
}

Table totalsTable(const Run& run) {
  Table table{{"case", "step", "soot", "heat", "kinetic_energy", "peak_speed", "residual",
               "look_error", "look_floor"}};
  for (const CaseRecord& record : run.cases) {
    if (!record.capture) continue;
    for (const Totals& at : record.capture->totals) {
      table.rows.push_back({record.subject.name, at.step, at.soot, at.heat, at.kineticEnergy,
                            at.peakSpeed, at.residual, at.lookError, at.lookFloor});
    }
  }
  return table;
}

Table samplesTable(const Run& run) {
  Table table{{"case", "round", "step"}};
  for (const Timer timer : allTimers) table.columns.push_back(nameOf(timer) + "_ms");
  table.columns.insert(table.columns.end(), {"disturbed", "clock_mhz", "temperature_c", "power_w",
                                             "wall_ms", "iterations"});
  for (const CaseRecord& record : run.cases) {
    for (const Round& round : record.rounds) {
      const Telemetry sensors = round.telemetry.value_or(Telemetry{});
      for (size_t i = 0; i < round.times(Timer::frame).size(); ++i) {
        const int step = run.header.scenario.measure.startStep + 1 + static_cast<int>(i);
        Json::Array row{record.subject.name, round.number, step};
        for (const Timer timer : allTimers) row.emplace_back(round.times(timer)[i]);
        row.insert(row.end(), {round.telemetry ? Json(round.disturbed()) : Json(), sensors.clockMhz,
                               sensors.temperatureC, sensors.powerW,
                               round.wallMs.empty() ? Json() : Json(round.wallMs[i]),
                               round.iterations.empty() ? Json() : Json(round.iterations[i])});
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
    table.rows.push_back(
        {claim.text, claim.published, nameOf(claim.metric), claim.of, claim.over, result.grids,
         claim.atLeast, claim.atMost, valueOf(result.measured), lowOf(result.measured),
         highOf(result.measured), claim.error ? Json(nameOf(*claim.error)) : Json(), result.errorOf,
         result.errorOver, nameOf(result.verdict), result.note, claim.gate.value_or(false)});
  }
  return table;
}

}  // namespace pyro
