#pragma once

#include "base/codec.hpp"
#include "scenario/scenario.hpp"

namespace pyro {

// The variants of a scenario document: its `variants` over its `base`, crossed with its `matrix`,
// less what `exclude` names. `scenario` gives the sections and grids that variants override.
std::vector<Variant> readVariants(const Node& document, const Scenario& scenario);

// A variant as an entry of `variants`, with every setting.
Json writeVariant(const Variant& variant, const WorkloadInfo& workload);

inline constexpr std::array variantKeys{"base", "variants", "matrix", "exclude"};
// The schema of each of those keys.
Json variantSchemas(const WorkloadInfo& workload);

}  // namespace pyro
