#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/grid.hpp"
#include "base/numbers.hpp"

namespace pyro::gpu {

class Device;
struct Resource;

// Buffers and images are views. The Arena that made them owns their memory.
struct Buffer {
  const Resource* resource = nullptr;
  uint64_t bytes = 0;
};

struct Format {
  int channels = 4;  // 1, 2 or 4
  NumberType type = NumberType::float32;

  static Format ofFloats(int channels, bool half) {
    return {channels, half ? NumberType::float16 : NumberType::float32};
  }

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 in the generated code for a pointer.
  auto operator<=>(const Format&) const = default;
  bool isHalf() const { return type == NumberType::float16; }
  uint64_t texelBytes() const { return static_cast<uint64_t>(channels) * traitsOf(type).bytes; }
};

struct Image {
  const Resource* resource = nullptr;
  Grid size{0};
  Format format{};

  uint64_t bytes() const { return cellCount(size) * format.texelBytes(); }
};

// What a set of resources asks of a device.
struct Footprint {
  uint64_t bytes = 0;
  uint64_t largestAllocation = 0;
  uint64_t largestBuffer = 0;
  int longestSide = 0;  // of a 3D image

  Footprint operator+(const Footprint& other) const;
};

enum class Placement { device, host };

// Makes resources, filled with zeros, and frees them together.
class Arena {
 public:
  // This arena allocates nothing. Building something in it gives that thing's footprint.
  Arena();
  explicit Arena(Device& device, Placement placement = Placement::device);
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  Buffer buffer(uint64_t bytes);
  // Waits for the device.
  Buffer bufferOf(std::span<const std::byte> contents);
  // With two dimensions, its size is 1 along z.
  Image image(Grid size, Format format, int dimensions = 3);
  // Frees one before the rest. Waits for the device.
  void release(const Image& image);

  const Footprint& footprint() const { return footprint_; }

 private:
  void count(const Footprint& added);
  bool isOnDevice() const { return device_ && placement_ == Placement::device; }

  Device* device_ = nullptr;
  Placement placement_ = Placement::device;
  Footprint footprint_;
  std::vector<std::unique_ptr<Resource>> resources_;
};

}  // namespace pyro::gpu
