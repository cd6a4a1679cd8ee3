#include "explosion/findings/scheme_table.hpp"

#include <set>

#include "analysis/table_cells.hpp"
#include "explosion/findings/results.hpp"
#include "explosion/launch/launcher.hpp"
#include "explosion/scene/codecs.hpp"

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

  Section section{
      "Schemes, and what they lose",
      "",
      {{"variant", "grid", "simulate ms", "soot drift", "divergence", "look", "scheme distance"}}};
  for (const CaseRecord* record : atLargestCommonGrid(run, variants)) {
    section.table.rows.push_back(
        {record->subject.variant + (record->failedCheck() ? " (WRONG)" : ""),
         gridName(record->subject.grid), describeTime(run, timeOf(*record, stage::simulate)),
         describeMetric(*record, "soot_drift"), describeMetric(*record, "divergence"),
         describeLook(*record), describeMetric(*record, "scheme_distance")});
  }
  explainColumns(
      section,
      {{"soot drift", "The share of the soot that is unaccounted for, at the worst capture step."},
       {"divergence", "The share of the velocity's divergence that the projection leaves."},
       {"look", std::string(meaningOfLook) + " That run has the variant's own scheme."},
       {"scheme distance",
        "The same between exact runs of this scheme and of the article's. It is no error."}});
  return section.table.rows.size() < 2 ? std::nullopt : std::optional(section);
}

}  // namespace pyro::explosion
