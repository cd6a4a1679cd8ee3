#include "tune/speed_model.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numbers>

namespace pyro::tune {
namespace {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Index = Eigen::Index;
using Ranks = std::vector<std::vector<double>>;

size_t valueOf(const Point& point, size_t axis) {
  return point[axis];
}
size_t valueOf(const Sample& sample, size_t axis) {
  return sample.point[axis];
}

// How far apart two values of an axis lie.
double distanceOf(const std::vector<double>& ranks, size_t first, size_t second) {
  return ranks.empty() ? 0 : (ranks[first] - ranks[second]) * (ranks[first] - ranks[second]);
}

// From 1 for the same point, down to 0.
template <class Rows, class Columns>
Matrix likenessOf(const Rows& rows, const Columns& columns, const Ranks& ranks,
                  const std::vector<double>& logWeights) {
  Matrix apart = Matrix::Zero(std::ssize(rows), std::ssize(columns));
  for (size_t axis = 0; axis < ranks.size(); ++axis) {
    const double ofDistance = std::exp(logWeights[2 * axis]);
    const double ofDifference = std::exp(logWeights[2 * axis + 1]);
    std::vector<size_t> values;
    for (const auto& row : rows) values.push_back(valueOf(row, axis));
    double* entry = apart.data();
    for (const auto& column : columns) {
      const size_t other = valueOf(column, axis);
      for (const size_t value : values)
        *entry++ +=
            value == other ? 0 : ofDifference + ofDistance * distanceOf(ranks[axis], value, other);
    }
  }
  return (-apart).array().exp();
}

// With a mean of 0 and a variance of 1. Slow points all lie near one end, so how slow they are does
// not drown the differences among the fast ones.
Vector standardSpeedsOf(const std::vector<Sample>& samples) {
  Vector speeds(std::ssize(samples));
  for (Index i = 0; i < speeds.size(); ++i) speeds[i] = samples[static_cast<size_t>(i)].speed;
  speeds.array() -= speeds.mean();
  return speeds / std::max(speeds.norm() / std::sqrt(static_cast<double>(speeds.size())), 1e-300);
}

Eigen::LLT<Matrix> factorsOf(Matrix likeness, double logNoise) {
  likeness.diagonal().array() += std::exp(logNoise) + 1e-6;
  return likeness.llt();
}

// The mean of what a normal variable has above 0.
double expectedGain(double mean, double variance) {
  const double deviation = std::sqrt(std::max(variance, 1e-12));
  const double z = mean / deviation;
  return mean * std::erfc(-z / std::numbers::sqrt2) / 2 +
         deviation * std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
}

std::vector<double> ranksOf(const Axis& axis) {
  std::vector<std::optional<double>> sorted = axis.numbers;
  std::ranges::sort(sorted);
  if (sorted.size() < 3 || !sorted.front()) return {};
  std::vector<double> ranks;
  for (const std::optional<double>& number : axis.numbers) {
    ranks.push_back(static_cast<double>(std::ranges::lower_bound(sorted, number) - sorted.begin()) /
                    static_cast<double>(sorted.size() - 1));
  }
  return ranks;
}

}  // namespace

SpeedModel::SpeedModel(const std::vector<Axis>& axes) {
  // With these weights, two random points are a little alike however many axes there are.
  const auto varying = static_cast<double>(std::max<std::ptrdiff_t>(
      std::ranges::count_if(axes, [](const Axis& axis) { return axis.numbers.size() > 1; }), 1));
  for (const Axis& axis : axes) {
    const bool isOrdered = !ranks_.emplace_back(ranksOf(axis)).empty();
    logWeights_.insert(logWeights_.end(),
                       {std::log(8 / varying), std::log((isOrdered ? 1 : 2) / varying)});
  }
  logWeights_.push_back(std::log(0.01));
  usualLogWeights_ = logWeights_;
}

// It climbs the likelihood of the samples in a few short steps, from where the last call ended. A
// normal prior keeps each logarithm near its usual value while the samples are few.
void SpeedModel::learnFrom(const std::vector<Sample>& samples) {
  const Vector speeds = standardSpeedsOf(samples);
  const Index count = speeds.size();
  for (const double step : {0.4, 0.3, 0.2, 0.15, 0.1}) {
    const Matrix likeness = likenessOf(samples, samples, ranks_, logWeights_);
    const Matrix inverse =
        factorsOf(likeness, logWeights_.back()).solve(Matrix::Identity(count, count));
    const Vector influence = inverse * speeds;
    // The slope of the likelihood by each entry of the covariance, with its scale at the best
    // value.
    const double scale = std::max(speeds.dot(influence) / static_cast<double>(count), 1e-12);
    const Matrix slopes = (influence * influence.transpose() / scale - inverse) / 2;
    const Matrix pulls = slopes.cwiseProduct(likeness);

    std::vector<double> gradient(logWeights_.size());
    gradient.back() = slopes.trace();
    for (size_t i = 0; i < samples.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        const double pull = 2 * pulls(static_cast<Index>(j), static_cast<Index>(i));
        for (size_t axis = 0; axis < ranks_.size(); ++axis) {
          const size_t first = samples[i].point[axis];
          const size_t second = samples[j].point[axis];
          gradient[2 * axis] -= pull * distanceOf(ranks_[axis], first, second);
          gradient[2 * axis + 1] -= first == second ? 0 : pull;
        }
      }
    }
    for (size_t i = 0; i < gradient.size(); ++i) {
      const double slope =
          gradient[i] * std::exp(logWeights_[i]) - (logWeights_[i] - usualLogWeights_[i]);
      logWeights_[i] += step * std::clamp(slope / 2, -1.0, 1.0);
    }
  }
}

void SpeedModel::choose(const std::vector<Sample>& samples, const std::vector<Point>& candidates,
                        size_t count, const std::function<bool(const Point&)>& take) const {
  const Vector speeds = standardSpeedsOf(samples);
  const Eigen::LLT<Matrix> factors =
      factorsOf(likenessOf(samples, samples, ranks_, logWeights_), logWeights_.back());
  const Vector whitened = factors.matrixL().solve(speeds);
  const double scale = whitened.squaredNorm() / static_cast<double>(speeds.size());
  // Each row is what one sample, or one candidate that was taken, tells of each candidate.
  Index rows = speeds.size();
  Matrix told = Matrix::Zero(rows + static_cast<Index>(count), std::ssize(candidates));
  told.topRows(rows) =
      factors.matrixL().solve(likenessOf(samples, candidates, ranks_, logWeights_));
  const Vector means = told.topRows(rows).transpose() * whitened;
  Vector variances = 1 - told.colwise().squaredNorm().transpose().array();
  double best = speeds.maxCoeff();

  std::vector<bool> isOffered(candidates.size());
  for (; rows < told.rows(); ++rows) {
    std::vector<std::pair<double, size_t>> ranking;
    for (size_t i = 0; i < candidates.size(); ++i) {
      const auto place = static_cast<Index>(i);
      if (!isOffered[i])
        ranking.emplace_back(-expectedGain(means[place] - best, scale * variances[place]), i);
    }
    std::ranges::sort(ranking);
    const auto taken = std::ranges::find_if(ranking, [&](const auto& each) {
      isOffered[each.second] = true;
      return take(candidates[each.second]);
    });
    if (taken == ranking.end()) return;
    // Until its trial, it is believed to be just as fast as predicted.
    const auto place = static_cast<Index>(taken->second);
    const Matrix likeness =
        likenessOf(std::array{candidates[taken->second]}, candidates, ranks_, logWeights_);
    const Matrix news =
        (likeness - told.col(place).transpose() * told) /
        std::sqrt(std::max(variances[place], 0.0) + std::exp(logWeights_.back()) + 1e-6);
    told.row(rows) = news;
    variances -= news.cwiseAbs2().transpose();
    best = std::max(best, means[place]);
  }
}

}  // namespace pyro::tune
