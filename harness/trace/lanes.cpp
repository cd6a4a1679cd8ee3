#include "trace/lanes.hpp"

namespace pyro::trace {
namespace {

using shader::Site;

constexpr size_t banks = 32;
constexpr uint32_t bankBytes = 4;

// `pieces` has the sectors or the words that each lane touches.
void tallyRequest(const Site& site, std::vector<uint64_t>& pieces, double weight,
                  SiteTally& tally) {
  std::ranges::sort(pieces);
  // Lanes share a word that they read, but their atomics on it take turns.
  if (site.kind != Site::Kind::shared || !site.isAtomic)
    pieces.erase(std::unique(pieces.begin(), pieces.end()), pieces.end());
  if (site.kind != Site::Kind::shared) {
    tally.sectors += weight * static_cast<double>(pieces.size());
    return;
  }
  std::array<int, banks> words{};
  for (const uint64_t word : pieces) ++words[word % banks];
  const size_t ideal = (pieces.size() + banks - 1) / banks;
  tally.bankCycles += weight * std::ranges::max(words);
  tally.idealBankCycles += weight * static_cast<double>(ideal);
}

void addPieces(const Site& site, const shader::log::Event& event, std::vector<uint64_t>& pieces) {
  const bool isShared = site.kind == Site::Kind::shared;
  if (!isShared && site.kind != Site::Kind::buffer && site.kind != Site::Kind::address) return;
  const uint64_t first = isShared ? event.where : addressOf(event);
  const uint32_t size = isShared ? bankBytes : sectorBytes;
  for (uint64_t piece = first / size; piece * size < first + site.bytes; ++piece)
    pieces.push_back(piece);
}

void replayTogether(std::span<const ThreadTrace> lanes, const std::vector<Site>& sites,
                    double weight, std::vector<SiteTally>& tallies) {
  std::vector<size_t> done(lanes.size());
  std::vector<uint64_t> pieces;
  while (true) {
    std::optional<uint32_t> next;
    for (size_t i = 0; i < lanes.size(); ++i) {
      // What the others did together with this lane is not known from here on.
      if (done[i] == lanes[i].gap) return;
      if (done[i] == lanes[i].events.size()) continue;
      const uint32_t site = siteOf(lanes[i].events[done[i]]);
      if (!next || (site != *next && sites[site].order < sites[*next].order)) next = site;
    }
    if (!next) return;
    SiteTally& tally = tallies[*next];
    pieces.clear();
    for (size_t i = 0; i < lanes.size(); ++i) {
      if (done[i] == lanes[i].events.size() || siteOf(lanes[i].events[done[i]]) != *next) continue;
      addPieces(sites[*next], lanes[i].events[done[i]++], pieces);
      tally.lanes += weight;
    }
    tally.issues += weight;
    if (!pieces.empty()) tallyRequest(sites[*next], pieces, weight, tally);
  }
}

}  // namespace

void replayLanes(const GroupTrace& group, const std::vector<Site>& sites, size_t lanes,
                 std::vector<SiteTally>& tallies) {
  for (size_t first = 0; first < group.threads.size(); first += lanes)
    replayTogether(
        std::span(group.threads).subspan(first, std::min(lanes, group.threads.size() - first)),
        sites, group.weight, tallies);
}

}  // namespace pyro::trace
