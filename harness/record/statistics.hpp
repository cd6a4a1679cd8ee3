#pragma once

// Times are compared as ratios, so their statistics are taken over logarithms.

#include <optional>
#include <vector>

namespace pyro {

double median(std::vector<double> values);

struct Moments {
  double count = 0;
  double mean = 0;
  double variance = 0;  // of the samples, unbiased; 0 for one sample
};
Moments momentsOf(const std::vector<double>& values);
std::vector<double> logarithms(std::vector<double> values);

// The t that Student's distribution exceeds with probability `tail`.
double studentQuantile(double tail, double degreesOfFreedom);

// An estimate with independent sources of error.
class Estimate {
 public:
  explicit Estimate(double value) : value_(value) {}

  // A source with no degrees of freedom has an unknown variance, and so has the estimate.
  Estimate& addError(double variance, double degreesOfFreedom);

  double value() const { return value_; }
  bool hasError() const { return known_; }
  double standardError() const;
  // By the Welch-Satterthwaite equation.
  double degreesOfFreedom() const;
  // Half the width of the two-sided interval that misses with probability `risk`.
  double margin(double risk) const;

 private:
  double value_;
  double variance_ = 0;
  double varianceOfVariance_ = 0;
  bool known_ = true;
};

Estimate meanOf(const Moments& sample);
// Welch's: the two need not have the same variance.
Estimate differenceOfMeans(const Moments& after, const Moments& before);

// The slope of the least-squares line through the means, with the error that they pass on to it.
Estimate slopeOf(const std::vector<double>& x, const std::vector<Moments>& y);

// A value with its 95% interval, if it has one.
struct Figure {
  double value = 0;
  std::optional<double> low{};
  std::optional<double> high{};
};
Figure figureOf(const Estimate& estimate);
Figure figureOfLogarithm(const Estimate& estimate);

}  // namespace pyro
