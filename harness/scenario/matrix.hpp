#pragma once

#include "base/codec.hpp"
#include "scenario/scenario.hpp"

namespace pyro {

// The variants of a scenario document: its `variants` over its `base`, crossed with its `matrix`,
// less what `exclude` names. `scenario` gives the sections and grids that variants override.
std::vector<Variant> readVariants(const Node& document, const Scenario& scenario);

// The same variants, for a matrix that may be far too large to list. Each is made on demand.
struct VariantMatrix {
  // The values of each. The first axis is `variant`, with the names of the listed ones.
  codec::Named<JsonArray> axes;
  // From the index of a value on each axis.
  std::function<Variant(const std::vector<size_t>&)> variantAt{};
  std::function<bool(const Variant&)> admits{};
};
// The document must be a root. Its value and the scenario must outlive the result.
VariantMatrix openMatrix(const Node& document, const Scenario& scenario);

// A variant as an entry of `variants`, with every setting.
Json writeVariant(const Variant& variant, const WorkloadInfo& workload);

inline constexpr std::array variantKeys{"base", "variants", "matrix", "exclude"};
// The schema of each of those keys.
Json variantSchemas(const WorkloadInfo& workload);

}  // namespace pyro
