#include "explosion/cases/fit.hpp"
#include "explosion/cases/reference_step.hpp"
#include "support.hpp"

namespace pyro::explosion {
namespace {

TEST(Fit, NamesTheLimitAndFallsBackForLargeGrids) {
  const gpu::DeviceInfo card{.memory = {uint64_t{81559} << 20U},
                             .ownMemory = true,
                             .limits = {.imageSide = 16384,
                                        .bufferRange = 0xFFFFFFFF,
                                        .allocationBytes = uint64_t{4094} << 20U,
                                        .sparseBinding = true}};
  const Settings lean{
      .precision = Precision::fp16, .shadow = Shadow::half, .fusion = Fusion::fused};
  EXPECT_LE(fitOf({.grid = Grid(512), .settings = lean}, card).engineBytes,
            56 * cellCount(Grid(512)));
  EXPECT_TRUE(planState({.grid = Grid(768)}, card).hasRoomForReference());
  EXPECT_FALSE(planState({.grid = Grid(1024)}, card).hasRoomForReference());
  // Every round restores the state, so it stays on the device when the reference has to leave.
  const StatePlan tight = planState({.grid = Grid(744)}, card);
  EXPECT_EQ(tight.state.placement, gpu::Placement::device);
  EXPECT_EQ(tight.reference.placement, gpu::Placement::host);
  EXPECT_FALSE(
      fitOf({.grid = Grid(1024), .settings = {.precision = Precision::fp16}}, card).whyNot);
  // One FP32 array of 1024^3 is longer than a buffer may be, so the exact solve takes images.
  for (const int side : {1000, 1024}) {
    EXPECT_EQ(exceededLimit(ExactProjection::footprint({.grid = Grid(side)}, card.limits), card),
              std::nullopt);
  }
  EXPECT_THAT(fitOf({.grid = Grid(2048)}, card).whyNot.value_or(""), HasSubstr("memory heap"));
  EXPECT_THAT(fitOf({.grid = {300, 4, 4}}, {.memory = {1U << 30U}}).whyNot.value_or(""),
              HasSubstr("maxImageDimension3D"));
}

}  // namespace

}  // namespace pyro::explosion
