#include "analysis/change_points.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "analysis/two_modes.hpp"

namespace pyro {
namespace {

constexpr double falseFindRisk = 0.02;
constexpr size_t shortestSlope = 5;
constexpr size_t nightsThatShowNoise = 8;

// The variance of a night, from the differences between neighbours, without those that are steps.
double varianceBetween(const std::vector<double>& means) {
  std::vector<double> sizes;
  for (size_t i = 1; i < means.size(); ++i) sizes.push_back(std::abs(means[i] - means[i - 1]));
  // The median of a normal variable's size is 0.67 of its standard deviation.
  const double largest = 4 * median(sizes) / 0.67;
  std::erase_if(sizes, [&](double size) { return size > largest; });
  double squares = 0;
  for (const double size : sizes) squares += size * size;
  return squares / static_cast<double>(2 * sizes.size());
}

// What a cut or a slope must take off the sum of squares to be believed.
double priceOfChange(const Spread& spread, const ChangeSearch& search) {
  const size_t nights = spread.means.size();
  double variance = nights > 3 ? varianceBetween(spread.means) : 0;
  // Neighbouring differences share a night, which leaves two thirds of their freedom.
  double freedom = static_cast<double>(nights - 1) * 2 / 3;
  if (nights < nightsThatShowNoise) {
    variance = std::max(variance, spread.explained + search.unseenNoise * search.unseenNoise / 2);
    freedom = std::max(freedom, spread.freedom);
  }
  const auto places = static_cast<double>(nights * search.series);
  constexpr double rounding = 1e-12;
  return std::pow(studentQuantile(falseFindRisk / 2 / places, freedom), 2) *
         std::max(variance, rounding);
}

// The nights from `from` to before `end`, as a line.
struct Stretch {
  size_t from = 0;
  size_t end = 0;
  double mean = 0;
  double slope = 0;
  double cost = 0;  // of the best cutting that ends with it

  double at(size_t night) const {
    return mean + slope * (static_cast<double>(night) - static_cast<double>(from + end - 1) / 2);
  }
};

// Optimal partitioning (Jackson and others, 2005), with a price for each cut and each slope.
std::vector<Stretch> cut(const std::vector<double>& means, double price) {
  std::vector<Stretch> best(means.size() + 1, {.cost = std::numeric_limits<double>::infinity()});
  best[0].cost = 0;
  for (size_t from = 0; from < means.size(); ++from) {
    double sum = 0;
    double squares = 0;
    double moment = 0;
    for (size_t end = from + 1; end <= means.size(); ++end) {
      const double value = means[end - 1] - means[from];
      const auto count = static_cast<double>(end - from);
      sum += value;
      squares += value * value;
      moment += value * (count - 1);
      Stretch stretch{from, end, means[from] + sum / count, 0,
                      best[from].cost + price + squares - sum * sum / count};
      if (end - from >= shortestSlope) {
        const double covariance = moment - sum * (count - 1) / 2;
        const double slope = covariance * 12 / (count * (count * count - 1));
        if (slope * covariance > price) {
          stretch.slope = slope;
          stretch.cost -= slope * covariance - price;
        }
      }
      if (stretch.cost < best[end].cost) best[end] = stretch;
    }
  }
  std::vector<Stretch> stretches;
  for (size_t end = means.size(); end > 0; end = best[end].from)
    stretches.insert(stretches.begin(), best[end]);
  return stretches;
}

// The nights of a case, without what has been explained so far.
class Series {
 public:
  Series(const std::vector<RoundTimes>& nights, const ChangeSearch& search)
      : search_(search), spread_(spreadOf(nights)), nights_(nights.size()) {
    std::iota(nights_.begin(), nights_.end(), size_t{0});
  }

  // The slower nights are moved down to the faster time.
  void takeTwoModes(std::vector<ChangePoint>& changes) {
    std::vector<double>& times = spread_.means;
    for (const TwoModes& modes : findTwoModes(times, search_.versions, search_.smallest)) {
      const auto isSlow = [&](size_t night) { return times[night] > modes.border; };
      size_t first = modes.from + 1;
      while (isSlow(first) == isSlow(modes.from)) ++first;
      changes.push_back({ChangeKind::bimodal, modes.gap, first, first - 1, first, modes.end - 1});
      for (size_t night = modes.from; night < modes.end; ++night)
        times[night] -= isSlow(night) ? modes.gap : 0;
    }
  }

  // The last night is never one, since only the next can show whether its change lasts.
  void takeOutliers(std::vector<ChangePoint>& changes) {
    for (size_t i = 1; i + 1 < nights_.size(); ++i) {
      const std::vector<double>& times = spread_.means;
      const double rise = times[i] - times[i - 1];
      const double fall = times[i] - times[i + 1];
      const double size = std::abs(rise) < std::abs(fall) ? rise : fall;
      if (rise * fall <= 0 || std::abs(size) <= search_.smallest) continue;
      Spread others = spread_;
      others.means.erase(others.means.begin() + static_cast<std::ptrdiff_t>(i));
      if (size * size <= priceOfChange(others, search_)) continue;
      changes.push_back({ChangeKind::outlier, rise, nights_[i], nights_[i - 1], nights_[i]});
      spread_ = others;
      nights_.erase(nights_.begin() + static_cast<std::ptrdiff_t>(i--));
    }
  }

  void findStepsAndCreeps(std::vector<ChangePoint>& changes) const {
    const std::vector<Stretch> stretches = cut(spread_.means, priceOfChange(spread_, search_));
    for (size_t i = 0; i < stretches.size(); ++i) {
      const Stretch& stretch = stretches[i];
      const size_t first = stretch.from;
      const size_t last = stretch.end - 1;
      if (const double step = i == 0 ? 0 : stretch.at(first) - stretches[i - 1].at(first - 1);
          std::abs(step) > search_.smallest)
        changes.push_back(
            {ChangeKind::step, step, nights_[first], nights_[first - 1], nights_[first]});
      if (const double creep = stretch.at(last) - stretch.at(first);
          std::abs(creep) > search_.smallest) {
        const auto toPass = static_cast<size_t>(search_.smallest / std::abs(stretch.slope)) + 1;
        changes.push_back({ChangeKind::creep, creep, nights_[std::min(first + toPass, last)],
                           nights_[first], nights_[last]});
      }
    }
  }

 private:
  const ChangeSearch& search_;
  Spread spread_;
  std::vector<size_t> nights_;  // the number of the night that each mean is from
};

}  // namespace

bool showsNoise(const std::vector<RoundTimes>& nights) {
  return nights.size() > 3 || (nights.size() > 1 && spreadOf(nights).freedom > 0);
}

std::vector<ChangePoint> findChanges(const std::vector<RoundTimes>& nights,
                                     const ChangeSearch& search) {
  if (!showsNoise(nights)) return {};
  Series series(nights, search);
  std::vector<ChangePoint> changes;
  series.takeTwoModes(changes);
  series.takeOutliers(changes);
  series.findStepsAndCreeps(changes);
  std::ranges::stable_sort(changes, {}, &ChangePoint::night);
  return changes;
}

}  // namespace pyro
