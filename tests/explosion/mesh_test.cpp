// From triangles to a distance field, for meshes as flawed as real ones.

#include <glm/geometric.hpp>

#include <numbers>

#include "base/random.hpp"
#include "explosion/mesh/distance_field.hpp"
#include "support.hpp"

namespace pyro::explosion {
namespace {

constexpr double cellWidth = 0.1;

std::vector<Triangle> ball(Vec3 center, double radius) {
  constexpr int rings = 24;
  const auto corner = [&](int ring, int turn) {
    const double down = std::numbers::pi * ring / rings;
    const double around = std::numbers::pi * (turn % (2 * rings)) / rings;
    const double out = ring % rings == 0 ? 0 : std::sin(down);
    return center + radius * Vec3(out * std::cos(around), std::cos(down), out * std::sin(around));
  };
  std::vector<Triangle> triangles;
  forEachCell({rings, 2 * rings, 1}, [&](Cell at) {
    triangles.push_back({corner(at.x, at.y), corner(at.x + 1, at.y + 1), corner(at.x + 1, at.y)});
    triangles.push_back({corner(at.x, at.y), corner(at.x, at.y + 1), corner(at.x + 1, at.y + 1)});
  });
  return triangles;
}

DistanceField fieldOfMesh(const std::vector<Triangle>& triangles, double thicken = 0) {
  return distanceFieldOf(triangles, thicken, cellWidth, Vec3(cellWidth / 2));
}

// Of the points that are clearly inside or outside by `trueGap`, the share that the field gets
// wrong.
template <class Gap>
double wrongShare(const DistanceField& field, const Gap& trueGap) {
  Random random(1);
  constexpr int points = 4000;
  int wrong = 0;
  for (int i = 0; i < points; ++i) {
    const Vec3 point =
        glm::mix(field.box().low, field.box().high,
                 Vec3(random.between(0, 1), random.between(0, 1), random.between(0, 1)));
    wrong += std::abs(trueGap(point)) > cellWidth && (field.at(point) < 0) != (trueGap(point) < 0);
  }
  return static_cast<double>(wrong) / points;
}

double gapOfUnitBall(Vec3 point) {
  return glm::length(point) - 1;
}

TEST(Meshes, HaveTheirTrueDistanceNearby) {
  const std::vector<Triangle> triangles = ball(Vec3(0), 1);
  const DistanceField field = fieldOfMesh(triangles);
  for (const double radius : {0.3, 0.95, 1.0, 1.05, 1.3, 5.0}) {
    const double gap = field.at(radius * glm::normalize(Vec3(3, 2, 1)));
    if (radius < 5) {
      EXPECT_NEAR(gap, radius - 1, 0.01 + 0.13 * std::abs(radius - 1)) << radius;
    }
    EXPECT_LT(0.85 * std::abs(gap), std::abs(radius - 1) + 0.01) << radius;
  }
  EXPECT_EQ(countOpenEdges(triangles), 0);
  EXPECT_LT(field.thinShare, 0.05);
  EXPECT_EQ(field.piecesInARow, 1);
}

TEST(Meshes, MayHaveFlippedDoubledAndEmptyFaces) {
  std::vector<Triangle> triangles = ball(Vec3(0), 1);
  const std::vector<float> sound = fieldOfMesh(triangles).distances.values;
  for (size_t i = 0; i < triangles.size(); i += 3) std::swap(triangles[i][0], triangles[i][1]);
  EXPECT_THAT(fieldOfMesh(triangles).distances.values,
              testing::Pointwise(testing::FloatNear(1e-6F), sound));
  const std::vector<Triangle> back = triangles;
  triangles.insert(triangles.end(), back.begin(), back.end());
  triangles.push_back({Vec3(1, 0, 0), Vec3(1, 0, 0), Vec3(1, 0, 0)});
  EXPECT_EQ(wrongShare(fieldOfMesh(triangles), gapOfUnitBall), 0);
}

TEST(Meshes, MayHaveHoles) {
  std::vector<Triangle> triangles = ball(Vec3(0), 1);
  std::erase_if(triangles,
                [](const Triangle& each) { return each[0].y < -0.8 || each[0].x > 0.9; });
  EXPECT_GT(countOpenEdges(triangles), 0);
  EXPECT_LT(wrongShare(fieldOfMesh(triangles), gapOfUnitBall), 0.005);
}

TEST(Meshes, MayHavePartsThatOverlap) {
  std::vector<Triangle> triangles = ball(Vec3(0), 1);
  for (const Triangle& each : ball({1, 0, 0}, 1)) triangles.push_back(each);
  EXPECT_EQ(wrongShare(fieldOfMesh(triangles),
                       [](Vec3 point) {
                         return std::min(gapOfUnitBall(point),
                                         gapOfUnitBall(point - Vec3(1, 0, 0)));
                       }),
            0);
}

TEST(Meshes, ThatAreSheetsAreThinUntilThickened) {
  const std::vector<Triangle> sheet{{Vec3(0, 0, 0), Vec3(3, 1, 0), Vec3(0, 1, 3)}};
  EXPECT_EQ(fieldOfMesh(sheet).thinShare, 1);
  const DistanceField thickened = fieldOfMesh(sheet, cellWidth / 2);
  EXPECT_EQ(thickened.thinShare, 0);
  EXPECT_LT(thickened.at({1, 2.0 / 3, 1}), 0);
}

}  // namespace
}  // namespace pyro::explosion
