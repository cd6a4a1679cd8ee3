#include "gpu/device.hpp"

#include "bench/fit.hpp"
#include "support.hpp"

namespace pyro::gpu {
namespace {

TEST(ChooseDevice, PrefersGpusAndTakesIndexNameOrUuid) {
  const std::vector<DeviceInfo> devices{
      {.index = 0, .name = "llvmpipe", .uuid = "00-00", .type = DeviceType::software},
      {.index = 1,
       .name = "Old 3090",
       .uuid = "11-11",
       .type = DeviceType::discrete,
       .whyUnusable = "too old"},
      {.index = 2, .name = "Iris Xe", .uuid = "ab-cd", .type = DeviceType::integrated}};
  const auto chosen = [&](const char* selector) {
    return chooseDevice(devices, {.selector = selector}).index;
  };
  EXPECT_EQ(chosen(""), 2);
  EXPECT_EQ(chosen("0"), 0);
  EXPECT_EQ(chosen("LLVM"), 0);
  EXPECT_EQ(chosen("GPU-AB-CD"), 2);
  EXPECT_THAT(errorOf<DeviceError>([&] { chosen("3090"); }), HasSubstr("too old"));
  EXPECT_THAT(errorOf<DeviceError>([&] { chosen("7"); }), HasSubstr("2: Iris Xe"));
  EXPECT_THAT(
      errorOf<DeviceError>([&] { chooseDevice(devices, {.selector = "0", .requireGpu = true}); }),
      HasSubstr("libegl1"));
}

TEST(Timestamps, WrapAtTheirValidBits) {
  EXPECT_DOUBLE_EQ(elapsedMs((uint64_t{1} << 36U) - 400, 600, 36, 52.083), 0.052083);
}

TEST(Stream, ChecksADispatchAgainstItsShader) {
  Device device({});
  Arena arena(device);
  const Kernel copy{.name = "copy_buffer"};
  const Buffer buffer = arena.buffer(16);
  const auto refusal = [&](const Dispatch& dispatch) {
    return errorOf<DeviceError>([&] { device.stream().dispatch(dispatch); });
  };
  EXPECT_THAT(refusal({.kernel = &copy, .bindings = {buffer, buffer}}),
              HasSubstr("bytes of parameters"));
  EXPECT_THAT(refusal({.kernel = &copy,
                       .bindings = {buffer, arena.image(Grid(4), {})},
                       .params = std::array<int, 8>{}}),
              HasSubstr("a buffer at binding 1"));
}

TEST(Stream, TransfersImagesLargerThanItsStagingBuffer) {
  Device device({});
  Arena arena(device);
  for (const Grid size : {Grid(130, 100, 90), Grid(1100, 1000, 2)}) {
    const Image image = arena.image(size, {});
    std::vector<float> values(cellCount(size) * 4);
    for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i);
    uploadFloats(device.stream(), image, values);
    EXPECT_TRUE(downloadFloats(device.stream(), image) == values);
  }
}

TEST(Fit, NamesTheLimitAndFallsBackForLargeGrids) {
  const DeviceInfo card{.memoryBytes = uint64_t{81559} << 20U,
                        .ownMemory = true,
                        .limits = {.imageSide = 16384,
                                   .bufferRange = 0xFFFFFFFF,
                                   .allocationBytes = uint64_t{4094} << 20U,
                                   .sparseBinding = true}};
  const Settings lean{
      .precision = Precision::fp16, .shadow = Shadow::half, .fusion = Fusion::fused};
  EXPECT_LE(bench::fitOf({.grid = Grid(512), .settings = lean}, card).engineBytes,
            56 * cellCount(Grid(512)));
  EXPECT_TRUE(bench::planState({.grid = Grid(768)}, card).hasReference());
  EXPECT_FALSE(bench::planState({.grid = Grid(1024)}, card).hasReference());
  // Every round restores the state, so it stays on the device when the reference has to leave.
  const bench::StatePlan tight = bench::planState({.grid = Grid(744)}, card);
  EXPECT_EQ(tight.state.placement, gpu::Placement::device);
  EXPECT_EQ(tight.reference.placement, gpu::Placement::host);
  EXPECT_FALSE(
      bench::fitOf({.grid = Grid(1024), .settings = {.precision = Precision::fp16}}, card).whyNot);
  EXPECT_THAT(bench::fitOf({.grid = Grid(2048)}, card).whyNot.value_or(""),
              HasSubstr("memory heap"));
  EXPECT_THAT(bench::fitOf({.grid = {300, 4, 4}}, {.memoryBytes = 1U << 30U}).whyNot.value_or(""),
              HasSubstr("maxImageDimension3D"));
}

}  // namespace
}  // namespace pyro::gpu
