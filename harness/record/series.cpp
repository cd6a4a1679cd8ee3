#include "record/series.hpp"

namespace pyro {

std::string branchOf(const Labels& labels) {
  if (labels.contains("pull_request")) return "pull request " + labels.at("pull_request");
  std::string branch = labels.contains("branch") ? labels.at("branch") : "";
  for (const std::string_view prefix : {"refs/heads/", "origin/"}) {
    if (branch.starts_with(prefix)) branch.erase(0, prefix.size());
  }
  return branch == "main" || branch == "master" ? "" : branch;
}

std::string describeBranch(const std::string& branch) {
  return branch.empty() ? "the trunk" : branch;
}

bool haveSameModelAndBranch(const Run& first, const Run& second) {
  return first.header.device.model().isSameAs(second.header.device.model()) &&
         branchOf(first.header.labels) == branchOf(second.header.labels);
}

std::vector<std::vector<const Run*>> seriesIn(const std::vector<const Run*>& runs) {
  std::vector<std::vector<const Run*>> all;
  for (const Run* run : runs) {
    const auto known = std::ranges::find_if(all, [&](const std::vector<const Run*>& series) {
      return series.back()->header.scenario.name == run->header.scenario.name &&
             haveSameModelAndBranch(*series.back(), *run);
    });
    (known == all.end() ? all.emplace_back() : *known).push_back(run);
  }
  std::ranges::sort(all, {}, [](const std::vector<const Run*>& series) { return series.back(); });
  return all;
}

}  // namespace pyro
