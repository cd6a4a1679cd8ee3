#include "analysis/two_modes.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "record/statistics.hpp"

namespace pyro {
namespace {

class ModeFinder {
 public:
  ModeFinder(const std::vector<double>& times, const std::vector<size_t>& versions, double smallest)
      : times_(times), versions_(versions), smallest_(smallest) {}

  // A lasting step moves both times, so each side of it is searched alone: first for the longest
  // stretch at either end, and then in what is left.
  void search(size_t from, size_t end, std::vector<TwoModes>& found) const {
    // Every shorter stretch is one more chance to find two modes in plain noise.
    const size_t fewest = end - from == times_.size() ? std::min<size_t>(end - from, 8) : 8;
    for (size_t length = end - from; length >= std::max<size_t>(fewest, 5); --length) {
      for (const size_t start : {from, end - length}) {
        const std::optional<TwoModes> modes = modesIn(start, start + length);
        if (!modes) continue;
        search(from, modes->from, found);
        found.push_back(*modes);
        return search(modes->end, end, found);
      }
    }
  }

 private:
  // Two tight groups, with a wide gap between them.
  std::optional<TwoModes> twoGroupsIn(size_t from, size_t end) const {
    std::vector<double> sorted(&times_[from], times_.data() + end);
    std::ranges::sort(sorted);
    size_t split = 1;
    for (size_t i = 2; i < sorted.size(); ++i) {
      if (sorted[i] - sorted[i - 1] > sorted[split] - sorted[split - 1]) split = i;
    }
    const auto middle = sorted.begin() + static_cast<std::ptrdiff_t>(split);
    const Moments fast = momentsOf({sorted.begin(), middle});
    const Moments slow = momentsOf({middle, sorted.end()});
    const double noise =
        std::sqrt((fast.variance * (fast.count - 1) + slow.variance * (slow.count - 1)) /
                  (fast.count + slow.count - 2));
    const double gap = slow.mean - fast.mean;
    // The best split of plain noise has a gap of about 3 times the rest, and more by luck among
    // few.
    const double needed = (6 + 40 / (fast.count + slow.count - 2)) * noise;
    if (gap <= smallest_ || gap <= needed) return std::nullopt;
    return TwoModes{from, end, gap, (fast.mean + slow.mean) / 2};
  }

  std::optional<TwoModes> modesIn(size_t from, size_t end) const {
    std::optional<TwoModes> modes = twoGroupsIn(from, end);
    if (!modes) return std::nullopt;
    std::vector<size_t> starts{from};  // of the runs of nights with one time
    size_t slowNights = 0;
    size_t unexplained = 0;
    for (size_t night = from; night < end; ++night) {
      const bool isSlow = times_[night] > modes->border;
      slowNights += isSlow ? 1 : 0;
      if (night == from || isSlow == (times_[night - 1] > modes->border)) continue;
      starts.push_back(night);
      if (versions_.empty() || versions_[night] == versions_[night - 1]) ++unexplained;
    }
    const size_t switches = starts.size() - 1;
    const size_t rarer = std::min(slowNights, end - from - slowNights);
    // A rare time is a few odd nights, and a few long runs are steps.
    if (switches < 4 || unexplained < 2 || rarer < 3 || 8 * rarer < end - from) return std::nullopt;
    starts.push_back(end);
    if (hasLastingRun(starts, *modes, slowNights)) return std::nullopt;
    // The nights at a loose end may already belong to the step that ends the stretch.
    if (from > 0) modes->from = starts[1] - 1;
    if (end < times_.size()) modes->end = starts[switches] + 1;
    return modes;
  }

  // Whether one time holds for longer than chance would let it.
  bool hasLastingRun(const std::vector<size_t>& starts, const TwoModes& modes,
                     size_t slowNights) const {
    const size_t nights = modes.end - modes.from;
    for (size_t run = 0; run + 1 < starts.size(); ++run) {
      const size_t length = starts[run + 1] - starts[run];
      const size_t alike = times_[starts[run]] > modes.border ? slowNights : nights - slowNights;
      const double share =
          static_cast<double>(alike - length + 1) / static_cast<double>(nights - length + 2);
      if (std::pow(share, length - 1) * static_cast<double>(starts.size()) < 0.002) return true;
    }
    return false;
  }

  const std::vector<double>& times_;
  const std::vector<size_t>& versions_;
  double smallest_;
};

}  // namespace

std::vector<TwoModes> findTwoModes(const std::vector<double>& times,
                                   const std::vector<size_t>& versions, double smallest) {
  std::vector<TwoModes> found;
  ModeFinder(times, versions, smallest).search(0, times.size(), found);
  return found;
}

}  // namespace pyro
