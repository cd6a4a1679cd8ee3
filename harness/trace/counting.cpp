#include "trace/counting.hpp"

#include <cmath>
#include <numeric>

#include "trace/lanes.hpp"

namespace pyro::trace {
namespace {

using shader::Site;

class Counter {
 public:
  Counter(const Subject& subject, const Sample& sample, const Recording& recording, size_t lanes,
          double repeats)
      : subject_(subject),
        sample_(sample),
        recording_(recording),
        lanes_(static_cast<double>(lanes)),
        repeats_(repeats) {
    for (const GroupTrace& group : recording.traces) {
      if (group.weight > 0) replayLanes(group, shader_.sites, lanes, tallies_);
    }
    for (const SampledGroup& group : sample.groups) {
      for (size_t i = 0; i < executions_.size(); ++i)
        executions_[i] += repeats * group.weight * group.counters[i];
    }
  }

  void addTo(PassCounts& pass) const {
    std::map<shader::Place, Counts> lines;
    for (size_t i = 0; i < shader_.sites.size(); ++i) {
      const Site& site = shader_.sites[i];
      if (executions_[site.block] == 0 || site.kind == Site::Kind::resume ||
          site.kind == Site::Kind::index)
        continue;
      if (site.kind == Site::Kind::block) {
        countWork(site.block, tallies_[i], lines);
      } else {
        countAccess(site, tallies_[i], lines[site.place]);
      }
    }
    for (const auto& [place, counts] : lines) pass.lines[place] += counts;
    pass.touchedBytes += repeats_ * touchedBytes();
    pass.dispatches += repeats_;
    pass.threads +=
        repeats_ * subject_.threads * subject_.groups.x * subject_.groups.y * subject_.groups.z;
    addError(pass);
  }

 private:
  // Where no traced group came by, all lanes are taken to act together.
  double issuesOf(uint32_t block, const SiteTally& tally) const {
    return executions_[block] / (tally.issues > 0 ? tally.lanes / tally.issues
                                                  : std::min<double>(lanes_, subject_.threads));
  }

  void countWork(uint32_t block, const SiteTally& tally,
                 std::map<shader::Place, Counts>& lines) const {
    const double issues = issuesOf(block, tally);
    for (const auto& [place, work] : shader_.blocks[block]) {
      Counts& line = lines[place];
      line.executions = std::max(line.executions, executions_[block]);
      line.flops += executions_[block] * work.flops;
      line.floatSlots += issues * lanes_ * work.floatSlots;
      line.otherSlots += issues * lanes_ * work.otherSlots;
      if (tally.issues > 0)
        line.activeLanes.add(tally.lanes / tally.issues, issues * work.instructions);
    }
  }

  double bytesOf(const Site& site) const {
    const std::vector<frame::View> views =
        site.bytes == 0 ? subject_.viewsOf(site.variable) : std::vector<frame::View>();
    if (views.empty()) return site.bytes;
    return std::visit(
        [](const auto& view) { return static_cast<double>(view.format.texelBytes()); },
        views.front());
  }

  void countAccess(const Site& site, const SiteTally& tally, Counts& line) const {
    const double requests = issuesOf(site.block, tally);
    const double bytes = executions_[site.block] * bytesOf(site);
    if (site.kind == Site::Kind::shared) {
      line.bankCycles += tally.issues > 0 ? requests * tally.bankCycles / tally.issues : requests;
      if (tally.bankCycles > 0)
        line.bankWays.add(tally.bankCycles / tally.idealBankCycles,
                          requests * tally.idealBankCycles / tally.issues);
      return;
    }
    if (site.reads) line.bytesRead += bytes;
    if (site.writes) line.bytesWritten += bytes;
    line.movedBytes +=
        tally.sectors > 0 ? requests * tally.sectors / tally.issues * sectorBytes : bytes;
    if (tally.sectors > 0) line.sectorsPerRequest.add(tally.sectors / tally.issues, requests);
    if (site.kind == Site::Kind::sample) countSamples(site, line);
  }

  void countSamples(const Site& site, Counts& line) const {
    const std::vector<frame::View> views = subject_.viewsOf(site.variable);
    const auto* image = views.empty() ? nullptr : std::get_if<frame::Image>(views.data());
    // A trilinear sample is two bilinear ones.
    const double share = image && image->dimensions == 3 ? 1 : 0.5;
    line.samples += executions_[site.block];
    (bytesOf(site) > 8 ? line.wideSamples : line.narrowSamples) += share * executions_[site.block];
  }

  // The sectors or texels that the traced groups have touched, for each site.
  std::vector<std::vector<uint64_t>> touchedPieces() const {
    std::vector<std::vector<uint64_t>> pieces(shader_.sites.size());
    for (const GroupTrace& group : recording_.traces) {
      for (const ThreadTrace& thread :
           std::span(group.threads).first(group.weight > 0 ? group.threads.size() : 0)) {
        for (const shader::log::Event& event : thread.events) {
          const Site& site = shader_.sites[siteOf(event)];
          std::vector<uint64_t>& own = pieces[siteOf(event)];
          if (site.kind == Site::Kind::texel) own.push_back(addressOf(event));
          if (site.kind != Site::Kind::buffer && site.kind != Site::Kind::address) continue;
          for (uint64_t at = addressOf(event) / sectorBytes;
               at * sectorBytes < addressOf(event) + site.bytes; ++at)
            own.push_back(at);
        }
      }
    }
    return pieces;
  }

  // What is touched in a resource, once for reading and once for writing. The share of repeated
  // accesses is that within the traced groups, and the resource's size bounds the whole.
  double touchedBytes() const {
    struct Use {
      std::vector<uint64_t> pieces;
      double pieceBytes = sectorBytes;
      double ofSites = 0;  // as if nothing were touched twice
      double tracedAccesses = 0;
      double accesses = 0;
    };
    std::map<std::pair<uint32_t, bool>, Use> uses;  // by variable, and whether it is written
    const std::vector<std::vector<uint64_t>> pieces = touchedPieces();
    for (size_t i = 0; i < pieces.size(); ++i) {
      const Site& site = shader_.sites[i];
      if (site.kind == Site::Kind::shared || site.kind == Site::Kind::index) continue;
      for (const bool isWrite : {false, true}) {
        if (!(isWrite ? site.writes : site.reads)) continue;
        Use& use = uses[{site.kind == Site::Kind::address ? 0 : site.variable, isWrite}];
        const double accesses = executions_[site.block] / repeats_;
        if (pieces[i].empty()) {
          use.ofSites += accesses * bytesOf(site);
          continue;
        }
        const bool isTexel = site.kind == Site::Kind::texel;
        if (isTexel) use.pieceBytes = bytesOf(site);
        use.pieces.insert(use.pieces.end(), pieces[i].begin(), pieces[i].end());
        use.tracedAccesses += static_cast<double>(pieces[i].size()) /
                              (isTexel ? 1 : std::ceil(bytesOf(site) / sectorBytes));
        use.accesses += accesses;
      }
    }
    double sum = 0;
    for (auto& [key, use] : uses) {
      std::ranges::sort(use.pieces);
      const auto distinct = static_cast<double>(std::unique(use.pieces.begin(), use.pieces.end()) -
                                                use.pieces.begin());
      const double bytes =
          use.ofSites +
          (distinct > 0 ? distinct * use.pieceBytes * use.accesses / use.tracedAccesses : 0);
      double size = 0;
      for (const frame::View& view : subject_.viewsOf(key.first))
        size += static_cast<double>(frame::bytesOf(view));
      sum += size > 0 ? std::min(bytes, size) : bytes;
    }
    return sum;
  }

  void addError(PassCounts& pass) const {
    std::vector<double> ofBlocks;
    for (const auto& block : shader_.blocks) {
      double& sum = ofBlocks.emplace_back();
      for (const auto& [place, work] : block) sum += work.instructions;
    }
    std::optional<double> before;
    for (const SampledGroup& group : sample_.groups) {
      const double own =
          std::inner_product(ofBlocks.begin(), ofBlocks.end(), group.counters.begin(), 0.0);
      pass.instructions += repeats_ * group.weight * own;
      pass.variance += varianceOfStratum(repeats_ * (own - before.value_or(own)), group.weight);
      before = own;
    }
  }

  const Subject& subject_;
  const shader::Instrumented& shader_ = subject_.shader;
  const Sample& sample_;
  const Recording& recording_;
  double lanes_;
  double repeats_;
  std::vector<SiteTally> tallies_{shader_.sites.size()};
  std::vector<double> executions_ = std::vector<double>(shader_.blocks.size());  // by block
};

}  // namespace

void addCounts(const Subject& subject, const Sample& sample, const Recording& recording,
               size_t lanes, double repeats, PassCounts& pass) {
  Counter(subject, sample, recording, lanes, repeats).addTo(pass);
}

}  // namespace pyro::trace
