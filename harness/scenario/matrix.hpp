#pragma once

#include "base/codec.hpp"
#include "scenario/scenario.hpp"

namespace pyro {

// The variants of a scenario document: its `variants` over its `base`, crossed with its `matrix`,
// less what `exclude` names. `scenario` gives the scene, render and grids that variants override.
std::vector<Variant> readVariants(const Node& document, const Scenario& scenario);

// A variant as an entry of `variants`, with every setting.
Json writeVariant(const Variant& variant);

// The schemas of `base`, `variants`, `matrix` and `exclude`.
Json::Object variantSchemas();

}  // namespace pyro
