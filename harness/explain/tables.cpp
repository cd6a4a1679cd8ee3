#include "explain/tables.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace pyro::explain {
namespace {

Table tableOf(const JsonArray& cases, const char* part, std::string_view columns) {
  Table table{split(columns, ' ')};
  for (const Json& subject : cases) {
    for (Json record : memberOf(subject, part)) {
      record["case"] = subject["case"];
      table.addRecord(record);
    }
  }
  return table;
}

std::optional<double> figureIn(const Json& record, std::string_view name, double unit = 1) {
  const Json& value = memberOf(record, name);
  return value.is_number() ? std::optional(value.get<double>() / unit) : std::nullopt;
}

}  // namespace

Table linesTable(const JsonArray& cases) {
  return tableOf(cases, "lines",
                 "case pass file line executions flops bytes_read bytes_written "
                 "sectors_per_request bank_ways active_lanes samples share");
}

Table boundsTable(const JsonArray& cases) {
  return tableOf(cases, "passes",
                 "case pass ms flops bytes_read bytes_written samples bound limit_ms touched_bytes "
                 "sectors_per_request bank_ways active_lanes "
                 "memory_ms arithmetic_ms instructions_ms filtering_ms shared_memory_ms "
                 "dispatches_ms registers spills error verdict");
}

Table faultsTable(const JsonArray& cases) {
  return tableOf(cases, "faults", "case pass file line kind detail");
}

Table passesTable(const Json& subject) {
  Table table{{"pass", "ms", "bound", "limit ms", "MB touched", "MFLOP", "sectors", "bank ways",
               "lanes", "registers", "error"}};
  for (const Json& pass : memberOf(subject, "passes")) {
    const auto figure = [&](std::string_view name, double unit = 1) {
      return rounded(figureIn(pass, name, unit));
    };
    const double error = figureIn(pass, "error").value_or(0);
    table.rows.push_back({pass["pass"], figure("ms"), pass["bound"], figure("limit_ms"),
                          figure("touched_bytes", 1e6), figure("flops", 1e6),
                          figure("sectors_per_request"), figure("bank_ways"),
                          figure("active_lanes"), pass["registers"],
                          error < 5e-4 ? "" : fmt::format("±{:.1f}%", 100 * error)});
  }
  table.dropEmptyColumns();
  return table;
}

Table changesTable(const Json& before, const Json& after) {
  constexpr double smallestChange = 0.01;
  Table table{{"pass", "count", "before", "after", "change"}};
  const Json& earlier = memberOf(before, "passes");
  for (const Json& pass : memberOf(after, "passes")) {
    const auto old = std::find_if(earlier.begin(), earlier.end(), [&](const Json& each) {
      return memberOf(each, "pass") == pass["pass"];
    });
    if (old == earlier.end()) continue;
    const double noise =
        smallestChange + figureIn(pass, "error").value_or(0) + figureIn(*old, "error").value_or(0);
    for (const std::string& name :
         split("flops bytes_read bytes_written samples touched_bytes sectors_per_request bank_ways "
               "active_lanes registers spills",
               ' ')) {
      const auto from = figureIn(*old, name);
      const auto to = figureIn(pass, name);
      if (from && to && std::abs(*to - *from) > noise * *from)
        table.rows.push_back({pass["pass"], name, rounded(from), rounded(to),
                              *from > 0 ? fmt::format("{:+.0f}%", 100 * (*to / *from - 1)) : ""});
    }
  }
  return table;
}

}  // namespace pyro::explain
