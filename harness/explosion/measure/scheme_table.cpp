#include "explosion/measure/scheme_table.hpp"

#include <set>

#include "explosion/scene/codecs.hpp"
#include "explosion/sim/launcher.hpp"
#include "report/sections.hpp"

namespace pyro::explosion {

std::optional<Section> schemesSection(const Run& run) {
  std::vector<std::string> variants;
  std::set<std::tuple<VelocityLayout, Advection, Rounding>> schemes;
  for (const Variant& variant : run.header.scenario.variants) {
    if (variant.sections.contains("scene")) continue;
    const Settings settings = settingsCodec().decode(Node(variant.settings, variant.name));
    variants.push_back(variant.name);
    schemes.emplace(settings.velocityLayout, settings.advection, settings.rounding);
  }
  if (schemes.size() < 2) return std::nullopt;

  Section section{"Schemes, and what they lose",
                  "Drift is the share of the soot that is unaccounted for at the worst capture "
                  "step, and divergence the share that a projection leaves. Look is the distance "
                  "from the article's scheme, converged.",
                  {{"variant", "grid", "simulate ms", "soot drift", "divergence", "look"}}};
  for (const CaseRecord* record : atLargestCommonGrid(run, variants)) {
    section.table.rows.push_back(
        {record->subject.variant + (record->failedCheck() ? " (WRONG)" : ""),
         gridName(record->subject.grid), withError(timeOf(*record, stage::simulate)),
         describeMetric(*record, "soot_drift"), describeMetric(*record, "divergence"),
         describeLook(*record)});
  }
  section.table.dropEmptyColumns();
  return section.table.rows.size() < 2 ? std::nullopt : std::optional(section);
}

}  // namespace pyro::explosion
