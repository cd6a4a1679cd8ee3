#include "gpu/device.hpp"

#include "shared/params.h"
#include "support.hpp"
#include "with_shaders.hpp"
#include "workload/kernel.hpp"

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
      {.index = 2,
       .name = "Iris Xe",
       .uuid = "ab-cd",
       .type = DeviceType::integrated,
       .pciAddress = "0000:00:02.0"}};
  const auto chosen = [&](const char* selector) {
    return chooseDevice(devices, {.selector = selector}).index;
  };
  EXPECT_EQ(chosen(""), 2);
  EXPECT_EQ(chosen("0"), 0);
  EXPECT_EQ(chosen("LLVM"), 0);
  EXPECT_EQ(chosen("GPU-AB-CD"), 2);
  EXPECT_EQ(chosen("0000:00:02.0"), 2);
  EXPECT_THAT(errorOf<DeviceError>([&] { chosen("3090"); }), HasSubstr("too old"));
  EXPECT_THAT(errorOf<DeviceError>([&] { chosen("7"); }), HasSubstr("2: Iris Xe"));
  EXPECT_THAT(
      errorOf<DeviceError>([&] { chooseDevice(devices, {.selector = "0", .requireGpu = true}); }),
      HasSubstr("libegl1"));
}

TEST(Timestamps, WrapAtTheirValidBits) {
  EXPECT_DOUBLE_EQ(elapsedMs((uint64_t{1} << 36U) - 400, 600, 36, 52.083), 0.052083);
}

void run(Device& device, const Launch& launch) {
  device.stream().run(
      dispatchOf(launch, device.shaders().find(launch.kernel->shader), device.info().limits));
}

TEST(Stream, ChecksADispatchAgainstItsShader) {
  Device device({});
  Arena arena(device);
  const Kernel copy{.name = "copy_buffer"};
  const frame::Buffer buffer = arena.buffer(16);
  const auto refusal = [&](const Launch& launch) {
    return errorOf<DeviceError>([&] { run(device, launch); });
  };
  EXPECT_THAT(refusal({.kernel = &copy, .bindings = {buffer, buffer}}),
              HasSubstr("bytes of parameters"));
  EXPECT_THAT(refusal({.kernel = &copy,
                       .bindings = {buffer, arena.image(Grid(4), {})},
                       .params = std::array<int, 8>{}}),
              HasSubstr("at binding 1, where the kernel copy_buffer has an image"));
}

TEST(Stream, TransfersImagesLargerThanItsStagingBuffer) {
  Device device({});
  Arena arena(device);
  for (const Grid size : {Grid(130, 100, 90), Grid(1100, 1000, 2)}) {
    const frame::Image image = arena.image(size, {});
    std::vector<float> values(cellCount(size) * 4);
    for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i);
    uploadFloats(device.stream(), image, values);
    EXPECT_TRUE(downloadFloats(device.stream(), image) == values);
  }
}

TEST(Stream, TakesTheGroupsOfADispatchFromTheDevice) {
  Device device({});
  Arena arena(device);
  const Kernel copy{.name = "copy_buffer", .fp32 = {{2, 1, 1}}};
  const frame::Buffer counts = arena.buffer(12);
  const frame::Buffer source = arena.buffer(160);
  const frame::Buffer target = arena.buffer(160);
  const frame::Buffer planned = arena.buffer(12);
  upload(device.stream(), planned, std::vector<uint32_t>{3, 1, 1});
  upload(device.stream(), source, std::vector<uint32_t>(40, 7));
  run(device, {&copy, {1, 1, 1}, {planned, counts}, kernels::ProbeParams{{1, 1, 1}, 1}});
  run(device, {.kernel = &copy,
               .bindings = {source, target},
               .params = kernels::ProbeParams{{10, 1, 1}, 1},
               .groupCounts = counts});
  EXPECT_EQ(std::ranges::count(download<uint32_t>(device.stream(), target, 40), 7), 3 * 2 * 4);
}

using Pipelines = WithShaders;

TEST_F(Pipelines, TakeAnyConstantsSetsElementsAndFeatures) {
  writeFile(folder / "s.comp", R"(#version 460
    #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
    layout(constant_id = 1000) const double SCALE = 1.0;
    layout(push_constant) uniform Push { layout(offset = 124) int shift; };
    layout(set = 3, binding = 100) buffer Sources { int value; } sources[2];
    layout(set = 1, binding = 0) buffer Target { int target; };
    void main() { target = int((int64_t(sources[1].value * SCALE) << 32) >> shift) - sources[0].value; })");
  Device device({.validate = true, .shaders = {{"", {{"s.spv", {load("s.comp")}}}}}});
  Arena arena(device);
  const frame::Buffer target = arena.buffer(4);
  const frame::Buffer sources = arena.buffer(512);
  std::vector<int> values(128, 1);
  values[64] = 6;
  upload(device.stream(), sources, values);
  std::array<int, 32> pushed{};
  pushed.back() = 31;
  frame::Dispatch dispatch{"s",
                           &device.shaders().find("s"),
                           shader::Constants().with(1000, std::bit_cast<uint64_t>(2.5)),
                           {},
                           frame::asBytes(pushed)};
  dispatch.bindings[{1, 0}] = target;
  dispatch.bindings[{3, 100, 0}] = frame::Buffer{sources.resource, 4};
  dispatch.bindings[{3, 100, 1}] = frame::Buffer{sources.resource, 4, 256};
  // They need more sets than one submission has.
  device.stream().run({dispatch, {}, 600});
  EXPECT_THAT(download<int>(device.stream(), target, 1), ElementsAre(29));
}

}  // namespace
}  // namespace pyro::gpu
