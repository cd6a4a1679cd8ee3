#include "record/statistics.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>

namespace pyro {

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
