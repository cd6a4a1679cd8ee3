#include "record/statistics.hpp"

#include "support.hpp"

namespace pyro {
namespace {

// Critical values from the usual printed tables.
TEST(Statistics, StudentQuantilesMatchTheTables) {
  EXPECT_NEAR(studentQuantile(0.025, 1), 12.706, 5e-4);
  EXPECT_NEAR(studentQuantile(0.025, 4), 2.776, 5e-4);
  EXPECT_NEAR(studentQuantile(0.005, 10), 3.169, 5e-4);
  EXPECT_NEAR(studentQuantile(0.001, 30), 3.385, 5e-4);
}

// Student's sleep data (1908). R's t.test gives t = -1.8608, df = 17.776, -3.3654832 to 0.2054832.
TEST(Statistics, WelchsIntervalMatchesR) {
  const Estimate difference =
      differenceOfMeans(momentsOf({0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0}),
                        momentsOf({1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4}));
  EXPECT_NEAR(difference.value() / difference.standardError(), -1.8608, 5e-5);
  EXPECT_NEAR(difference.degreesOfFreedom(), 17.776, 5e-4);
  EXPECT_NEAR(figureOf(difference).low.value_or(0), -3.3654832, 1e-6);
  EXPECT_NEAR(figureOf(difference).high.value_or(0), 0.2054832, 1e-6);
}

TEST(Statistics, MedianAndSlope) {
  EXPECT_EQ(median({4, 1, 3, 10}), 3.5);
  EXPECT_FALSE(figureOf(meanOf(momentsOf({1}))).low);
  EXPECT_NEAR(slopeOf({0, 1, 2}, {{5, 1, 0}, {5, 3, 0}, {5, 5, 0}}).value(), 2, 1e-12);
}

}  // namespace
}  // namespace pyro
