#pragma once

#include <span>
#include <vector>

#include "frame/resources.hpp"

namespace pyro::gpu {

class Device;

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

  // Gives memory to a resource that has been described already.
  void allocate(const frame::View& view);
  // These three describe a new resource, and allocate it.
  frame::Buffer buffer(uint64_t bytes);
  // It waits for the device.
  frame::Buffer bufferOf(std::span<const std::byte> contents);
  frame::Image image(Grid size, shader::Format format);
  // Frees one resource before the rest, and waits for the device.
  void release(const frame::View& view);

  // Null if it only counts.
  const Device* device() const { return device_; }
  const Footprint& footprint() const { return footprint_; }

 private:
  void count(const Footprint& added);
  bool isOnDevice() const { return device_ && placement_ == Placement::device; }

  Device* device_ = nullptr;
  Placement placement_ = Placement::device;
  Footprint footprint_;
  std::vector<frame::ResourceId> resources_;
};

}  // namespace pyro::gpu
