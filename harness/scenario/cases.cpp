#include <algorithm>
#include <charconv>
#include <iterator>
#include <numeric>

#include "base/error.hpp"
#include "base/filter.hpp"
#include "base/text.hpp"
#include "scenario/codecs.hpp"
#include "scenario/scenario.hpp"

namespace pyro {

namespace {

// Empty if the variant starts from the scenario's own state.
std::string stateHashOf(const Variant& variant, const WorkloadInfo& workload) {
  std::string own;
  for (const SectionOption& section : workload.sections) {
    if (section.overriding == SectionOption::Override::changesState &&
        variant.sections.contains(section.name))
      own += oneLine(variant.sections[section.name]);
  }
  return own.empty() ? "" : hashText(own);
}

}  // namespace

std::string Case::fileStem() const {
  return safeFileName(variant) + (hasNamesake ? "~" + hashText(variant) : "") +
         (grid == noGrid ? "" : "_") + gridName(grid);
}

Precision Case::precision() const {
  const Node node(settings, name);
  return node.has("precision") ? codec::choice<Precision>().decode(node.member("precision"))
                               : Precision::fp32;
}

Grid finestGridOf(const Scenario& scenario) {
  return std::ranges::max(scenario.grids, {}, cellCount);
}

std::vector<Case> expandCases(const Scenario& scenario) {
  const auto nameOfCase = [&](const Variant& variant, Grid grid) {
    return fmt::format("{}/{}{}{}", scenario.name, variant.name, grid == noGrid ? "" : "/",
                       gridName(grid));
  };
  std::map<std::string, const Variant*> baselines;  // by problem
  std::map<std::u32string, int> spellings;
  for (const Variant& variant : scenario.variants) ++spellings[foldedCase(variant.name)];

  std::vector<Grid> gridOrder = scenario.grids;
  std::vector<std::vector<Case>> byGrid(gridOrder.size());
  for (const Variant& variant : scenario.variants) {
    const std::string stateHash = stateHashOf(variant, *scenario.workload);
    const std::string problem = scenario.workload->problemOf(scenario, variant);
    const Variant& baseline = *baselines.try_emplace(problem, &variant).first->second;
    const std::vector<Grid> baselineGrids = baseline.grids.value_or(scenario.grids);
    const bool sharesBaseline = stateHashOf(baseline, *scenario.workload).empty();
    for (const Grid grid : variant.grids.value_or(scenario.grids)) {
      const auto slot = static_cast<size_t>(std::ranges::find(gridOrder, grid) - gridOrder.begin());
      if (slot == gridOrder.size()) {
        gridOrder.push_back(grid);
        byGrid.emplace_back();
      }
      const bool comparable =
          stateHash.empty() && sharesBaseline && std::ranges::count(baselineGrids, grid) > 0;
      byGrid[slot].push_back({
          .name = nameOfCase(variant, grid),
          .variant = variant.name,
          .grid = grid,
          .settings = variant.settings,
          .sections = variant.sections,
          .stateKey = fmt::format("{} {}{}", gridName(grid), stateHash, problem),
          .baseline = comparable ? nameOfCase(baseline, grid) : "",

          .hasNamesake = spellings[foldedCase(variant.name)] > 1,
      });
    }
  }
  std::vector<Case> cases;
  for (std::vector<Case>& group : byGrid) std::ranges::move(group, std::back_inserter(cases));
  return cases;
}

std::vector<Case> filterCases(std::vector<Case> cases, const std::string& pattern) {
  if (pattern.empty()) return cases;
  const std::string example = cases.front().name;
  const Filter wanted = parseFilter(pattern);
  std::erase_if(cases, [&](const Case& each) { return !wanted(each.name); });
  if (cases.empty()) {
    throw InputError("--filter {}: no case matches; names look like {}", pattern, example);
  }
  return cases;
}

Shard parseShard(const std::string& text) {
  const auto read = [](std::string_view digits, int& value) {
    const auto [rest, error] = std::from_chars(digits.begin(), digits.end(), value);
    return error == std::errc() && rest == digits.end();
  };
  const std::vector<std::string> parts = split(text, '/');
  Shard shard;
  if (parts.size() != 2 || !read(parts[0], shard.index) || !read(parts[1], shard.count) ||
      shard.index < 1 || shard.index > shard.count || shard.count > static_cast<int>(maxCases)) {
    throw InputError("--shard {}: expected I/N with I from 1 to N, such as 1/3", text);
  }
  return shard;
}

std::vector<Case> shardCases(const std::vector<Case>& cases, Shard shard,
                             const WorkloadInfo& workload) {
  std::vector<double> costs(cases.size());
  for (size_t i = 0; i < cases.size(); ++i) costs[i] = workload.estimatedCost(cases[i]);
  std::vector<size_t> dearestFirst(cases.size());
  std::iota(dearestFirst.begin(), dearestFirst.end(), size_t{0});
  std::ranges::stable_sort(dearestFirst, std::greater(),
                           [&](size_t index) { return costs[index]; });

  std::vector<double> loads(static_cast<size_t>(shard.count));
  std::vector<size_t> own;
  for (const size_t index : dearestFirst) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += costs[index];
    if (lightest - loads.begin() == shard.index - 1) own.push_back(index);
  }
  std::ranges::sort(own);
  std::vector<Case> part;
  part.reserve(own.size());
  for (const size_t index : own) part.push_back(cases[index]);
  return part;
}

}  // namespace pyro
