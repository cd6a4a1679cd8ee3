#pragma once

#include "base/table.hpp"
#include "record/statistics.hpp"

namespace pyro {

// One file that works offline. The scripts of assets/ build the page from `data`.
std::string htmlPage(const std::string& title, const Json& data, const Json& pictures);

Json sectionJson(const Section& section);
// [value, low, high], to the digits that a page can show. Null if there is none.
Json figureJson(const std::optional<Figure>& figure);

}  // namespace pyro
