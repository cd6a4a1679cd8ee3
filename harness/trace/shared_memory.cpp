#include "trace/shared_memory.hpp"

#include <numeric>

namespace pyro::trace {
namespace {

using shader::FaultKind;
using shader::log::Event;

// An epoch is the time between two barriers of the group. Within it, the order of different
// threads' accesses is left to chance, so all its stores are gathered before any of its loads is
// judged.
class SharedMemory {
 public:
  SharedMemory(const shader::Instrumented& shader, uint32_t subgroupSize)
      : shader_(shader), subgroupSize_(subgroupSize) {
    for (const shader::Site& site : shader.sites) {
      if (site.kind == shader::Site::Kind::shared)
        variables_[site.variable].cellBytes =
            std::gcd(variables_[site.variable].cellBytes, site.bytes);
    }
  }

  // `threads` has the events of each in this epoch. `isWhole` says that no store is missing up to
  // its end.
  void runEpoch(const std::vector<std::span<const Event>>& threads, bool isWhole) {
    ++epoch_;
    for (const bool judgesLoads : {false, true}) {
      for (uint32_t thread = 0; thread < threads.size(); ++thread) {
        for (const Event& event : threads[thread]) {
          const shader::Site& site = shader_.sites[siteOf(event)];
          if (site.kind != shader::Site::Kind::shared || (!site.writes && event.detail != 0))
            continue;
          const Access access{thread, event.site / shader::log::mostSites, siteOf(event),
                              event.detail, site.isAtomic};
          const std::span<Cell> cells = cellsOf(site, event.where);
          if (judgesLoads) {
            judge(access, cells, isWhole);
          } else if (site.writes) {
            for (Cell& cell : cells) store(access, cell);
          }
        }
      }
    }
  }

  SharedFaults faults;

 private:
  struct Access {
    uint32_t thread;
    uint32_t subgroupEpoch;
    uint32_t site;
    uint32_t value;
    bool isAtomic;
  };

  struct Cell {
    size_t epoch = 0;
    bool wasWritten = false;           // before that epoch
    std::optional<uint32_t> oldValue;  // from then, if it is known
    std::vector<Access> stores;        // some of those of the epoch
    std::optional<Access> latest;      // of those, as far as the loads have been judged
  };

  struct Variable {
    uint32_t cellBytes = 4;
    std::vector<Cell> cells;
  };

  std::span<Cell> cellsOf(const shader::Site& site, uint32_t offset) {
    // No device has this much, so such an access is out of bounds, and is reported as that.
    constexpr uint32_t mostBytes = 1U << 18U;
    if (offset > mostBytes || site.bytes > mostBytes) return {};
    auto& [cellBytes, all] = variables_[site.variable];
    all.resize(std::max<size_t>(all.size(), (offset + site.bytes) / cellBytes));
    const std::span<Cell> cells =
        std::span(all).subspan(offset / cellBytes, site.bytes / cellBytes);
    for (Cell& cell : cells) {
      if (std::exchange(cell.epoch, epoch_) == epoch_ || cell.stores.empty()) continue;
      const Access& last = cell.latest.value_or(cell.stores.back());
      cell.oldValue = last.isAtomic ? std::nullopt : std::optional(last.value);
      cell.wasWritten = true;
      cell.stores.clear();
      cell.latest.reset();
    }
    return cells;
  }

  bool mayClash(const Access& first, const Access& second) const {
    const bool isOrdered = first.thread / subgroupSize_ == second.thread / subgroupSize_ &&
                           first.subgroupEpoch != second.subgroupEpoch;
    return first.thread != second.thread && !isOrdered && !(first.isAtomic && second.isAtomic);
  }

  void store(const Access& access, Cell& cell) {
    // A histogram has thousands of stores to a cell, and a few show any race.
    constexpr int mostOfAKind = 8;
    for (const Access& other : cell.stores) {
      if (mayClash(access, other) &&
          (access.isAtomic || other.isAtomic || access.value != other.value))
        faults.try_emplace({access.site, FaultKind::race}, other.site);
    }
    if (std::ranges::count(cell.stores, access.isAtomic, &Access::isAtomic) < mostOfAKind)
      cell.stores.push_back(access);
  }

  void judge(const Access& access, std::span<Cell> cells, bool isWhole) {
    const shader::Site& site = shader_.sites[access.site];
    // A vector or a struct may be loaded for only some of its parts.
    bool isAnyWritten = cells.empty();
    bool areUsedWritten = true;
    size_t offset = 0;
    for (Cell& cell : cells) {
      const bool hasOwn = cell.latest && cell.latest->thread == access.thread;
      const auto isKnown = [&](uint32_t value) {
        return hasOwn ? !cell.latest->isAtomic && cell.latest->value == value
                      : cell.oldValue == value;
      };
      bool isWritten = cell.wasWritten || hasOwn;
      for (const Access& other : cell.stores) {
        isWritten =
            isWritten || (other.thread != access.thread && !shader_.sites[other.site].reads);
        // A store that changes nothing gives the same load in either order.
        if (!site.writes && mayClash(access, other) && (other.isAtomic || !isKnown(other.value)))
          faults.try_emplace({access.site, FaultKind::race}, other.site);
      }
      if (site.writes) cell.latest = access;
      isAnyWritten = isAnyWritten || isWritten;
      areUsedWritten =
          areUsedWritten && (isWritten || offset >= 64 || (site.usedBytes >> offset & 1U) == 0);
      offset += site.bytes / cells.size();
    }
    if (site.reads && isWhole && isWatched(site.variable) && !(isAnyWritten && areUsedWritten))
      faults.try_emplace({access.site, FaultKind::uninitialized}, access.site);
  }

  bool isWatched(uint32_t variable) const {
    const std::set<uint32_t>& unwatched = shader_.unwatched;
    return unwatched.empty() || (variable != shader::Site::aliasedBlocks &&
                                 !unwatched.contains(0) && !unwatched.contains(variable));
  }

  const shader::Instrumented& shader_;
  uint32_t subgroupSize_;
  std::map<uint32_t, Variable> variables_;
  size_t epoch_ = 0;
};

}  // namespace

SharedFaults sharedFaultsIn(const GroupTrace& group, const shader::Instrumented& shader,
                            uint32_t subgroupSize) {
  if (std::ranges::count(shader.sites, shader::Site::Kind::shared, &shader::Site::kind) == 0)
    return {};
  uint32_t firstBroken = UINT32_MAX;  // the first epoch of which events may be missing
  std::vector<std::span<const Event>> unread;
  for (const ThreadTrace& thread : group.threads) {
    unread.emplace_back(thread.events);
    if (thread.gap)
      firstBroken =
          std::min(firstBroken, *thread.gap == 0 ? 0 : thread.events[*thread.gap - 1].epoch);
  }
  SharedMemory memory(shader, subgroupSize);
  for (std::vector<std::span<const Event>> ofEpoch(unread.size());;) {
    std::optional<uint32_t> epoch;
    for (const std::span<const Event> events : unread) {
      if (!events.empty()) epoch = std::min(epoch.value_or(UINT32_MAX), events.front().epoch);
    }
    if (!epoch) return std::move(memory.faults);
    for (size_t i = 0; i < unread.size(); ++i) {
      ofEpoch[i] = {unread[i].begin(), std::ranges::find_if(unread[i], [&](const Event& each) {
                      return each.epoch != *epoch;
                    })};
      unread[i] = unread[i].subspan(ofEpoch[i].size());
    }
    memory.runEpoch(ofEpoch, *epoch < firstBroken);
  }
}

}  // namespace pyro::trace
