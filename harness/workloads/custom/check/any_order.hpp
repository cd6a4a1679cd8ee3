// Outputs whose items may come in any order, such as an append buffer.
#pragma once

#include "custom/check/match.hpp"

namespace pyro::custom {

// Items that both sides have exactly are set aside. The rest must match within the yardstick once
// they are sorted. Null stands for all zeros.
Match matchInAnyOrder(const Numbers* actual, const Yardstick& yardstick, const Names& names);

// The same values in an order that depends on nothing but the items, and that rounding changes
// little. An exact output is sorted by whole items. In any other, the items are sorted by their
// columns of whole numbers, and where those are equal each further column is sorted alone.
Numbers inStandardOrder(const Numbers& values, const Bound& bound);

}  // namespace pyro::custom
