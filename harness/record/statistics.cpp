#include "record/statistics.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>

namespace pyro {
namespace {

// A one-way random-effects model of several runs.
struct Spread {
  Moments means;
  double explained = 0;  // the variance of those means that the rounds account for
  double freedom = 0;    // of that
};

Spread spreadOf(const std::vector<Moments>& runs) {
  std::vector<double> means;
  double squares = 0;
  double freedom = 0;
  double meanInverseCount = 0;
  for (const Moments& run : runs) {
    means.push_back(run.mean);
    squares += run.variance * (run.count - 1);
    freedom += run.count - 1;
    meanInverseCount += 1 / run.count / static_cast<double>(runs.size());
  }
  freedom = std::max(freedom, 1.0);
  return {momentsOf(means), squares / freedom * meanInverseCount, freedom};
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Moments momentsOf(const std::vector<double>& values) {
  Moments moments{static_cast<double>(values.size())};
  // Relative to the first, so that equal values have exactly no variance.
  for (const double value : values) moments.mean += (value - values.front()) / moments.count;
  if (!values.empty()) moments.mean += values.front();
  for (const double value : values) {
    moments.variance += std::pow(value - moments.mean, 2) / std::max(moments.count - 1, 1.0);
  }
  return moments;
}

std::vector<double> logarithms(std::vector<double> values) {
  // A stage can be shorter than one tick of a coarse timer.
  constexpr double shortestMs = 1e-6;
  for (double& value : values) value = std::log(std::max(value, shortestMs));
  return values;
}

double studentQuantile(double tail, double degreesOfFreedom) {
  using Fast = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const boost::math::students_t_distribution<double, Fast> distribution(degreesOfFreedom);
  return boost::math::quantile(boost::math::complement(distribution, tail));
}

Estimate& Estimate::addError(double variance, double degreesOfFreedom) {
  known_ = known_ && degreesOfFreedom > 0;
  if (!known_) return *this;
  variance_ += variance;
  varianceOfVariance_ += variance * variance / degreesOfFreedom;
  return *this;
}

double Estimate::standardError() const {
  return std::sqrt(variance_);
}

double Estimate::degreesOfFreedom() const {
  return varianceOfVariance_ == 0 ? 1 : variance_ * variance_ / varianceOfVariance_;
}

double Estimate::margin(double risk) const {
  return studentQuantile(risk / 2, degreesOfFreedom()) * standardError();
}

Estimate meanOf(const Moments& sample) {
  return Estimate(sample.mean).addError(sample.variance / sample.count, sample.count - 1);
}

Estimate differenceOfMeans(const Moments& after, const Moments& before) {
  return Estimate(after.mean - before.mean)
      .addError(after.variance / after.count, after.count - 1)
      .addError(before.variance / before.count, before.count - 1);
}

RunNoise poolRunNoise(const std::vector<std::vector<Moments>>& series) {
  RunNoise noise;
  double sum = 0;
  for (const std::vector<Moments>& runs : series) {
    if (runs.size() < 2) continue;
    const Spread spread = spreadOf(runs);
    sum += spread.means.variance - spread.explained;
    ++noise.series;
  }
  if (noise.series > 0) noise.variance = std::max(0.0, sum / noise.series);
  return noise;
}

Estimate differenceFromRuns(const Moments& after, const std::vector<Moments>& before,
                            const RunNoise& pooled) {
  if (before.size() == 1) return differenceOfMeans(after, before.front());
  const auto [means, explained, freedom] = spreadOf(before);
  // A few runs often underestimate the error that a run's rounds share, so the pool is its floor.
  // Series move together from run to run, so however many they are, they count as two at most.
  const double shared = std::max(pooled.variance, means.variance - explained);
  // Fewer than five runs count as five. Student's tails for two would be so long that a second run
  // hid changes that the first alone, whose shared error is taken as none, would have shown.
  const double sharedFreedom = std::max(means.count - 1, 4.0) * std::clamp(pooled.series, 1, 2);
  // It enters once for the new run, and averaged over the earlier ones.
  return Estimate(after.mean - means.mean)
      .addError(after.variance / after.count, after.count - 1)
      .addError(explained / means.count, freedom)
      .addError(shared * (1 + 1 / means.count), sharedFreedom);
}

Estimate slopeOf(const std::vector<double>& x, const std::vector<Moments>& y) {
  const Moments across = momentsOf(x);
  const auto weight = [&](size_t i) {
    return (x[i] - across.mean) / (across.variance * (across.count - 1));
  };
  double sum = 0;
  for (size_t i = 0; i < x.size(); ++i) sum += weight(i) * y[i].mean;
  Estimate slope(sum);
  for (size_t i = 0; i < x.size(); ++i) {
    slope.addError(weight(i) * weight(i) * y[i].variance / y[i].count, y[i].count - 1);
  }
  return slope;
}

Figure figureOf(const Estimate& estimate) {
  if (!estimate.hasError()) return {estimate.value()};
  const double margin = estimate.margin(0.05);
  return {estimate.value(), estimate.value() - margin, estimate.value() + margin};
}

Figure figureOfLogarithm(const Estimate& estimate) {
  const Figure figure = figureOf(estimate);
  if (!figure.low || !figure.high) return {std::exp(figure.value)};
  return {std::exp(figure.value), std::exp(*figure.low), std::exp(*figure.high)};
}

}  // namespace pyro
