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
  // The loads from shared memory in this turn of a block, since it could last change. A driver
  // keeps their results in registers, even where our optimizer has not seen that their indices are
  // equal.
  std::set<std::vector<uint64_t>> loaded;
  while (true) {
    std::optional<uint32_t> next;
    for (size_t i = 0; i < lanes.size(); ++i) {
      // What the others did together with this lane is not known from here on.
      if (done[i] == lanes[i].gap) return;
      if (done[i] == lanes[i].events.size()) continue;
      const uint32_t own = siteOf(lanes[i].events[done[i]]);
      if (!next || (own != *next && sites[own].order < sites[*next].order)) next = own;
    }
    if (!next) return;
    SiteTally& tally = tallies[*next];
    const Site& site = sites[*next];
    uint32_t epoch = 0;
    pieces.clear();
    for (size_t i = 0; i < lanes.size(); ++i) {
      if (done[i] == lanes[i].events.size() || siteOf(lanes[i].events[done[i]]) != *next) continue;
      epoch = lanes[i].events[done[i]].epoch;
      addPieces(site, lanes[i].events[done[i]++], pieces);
      tally.lanes += weight;
    }
    tally.issues += weight;
    if (!site.reads || site.writes) loaded.clear();
    if (site.kind == Site::Kind::shared && !site.writes && !site.isAtomic) {
      std::vector<uint64_t> load = pieces;
      load.insert(load.end(), {site.variable, epoch});
      if (!loaded.insert(std::move(load)).second) continue;
    }
    if (!pieces.empty()) tallyRequest(site, pieces, weight, tally);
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
