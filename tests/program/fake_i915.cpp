// Preloaded, it shows Intel's Vulkan driver an Iris Xe that takes any request and runs nothing, so
// that pipelines can be compiled for one.

#include <i915_drm.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xf86drm.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cerrno>
#include <cstdarg>
#include <string>

namespace {

drmDevice* card() {
  static std::string node = "/dev/null";
  static std::array<char*, DRM_NODE_MAX> nodes{node.data(), node.data(), node.data()};
  static drmPciBusInfo bus{.domain = 0, .bus = 0, .dev = 2, .func = 0};
  static drmPciDeviceInfo ids{.vendor_id = 0x8086, .device_id = 0x9A49};
  static drmDevice device{.nodes = nodes.data(),
                          .available_nodes = 1 << DRM_NODE_RENDER,
                          .bustype = DRM_BUS_PCI,
                          .businfo = {.pci = &bus},
                          .deviceinfo = {.pci = &ids}};
  return &device;
}

// One slice of six subslices, with 16 execution units each.
void describeTopology(drm_i915_query_item& item) {
  constexpr size_t maskBytes = 2 + 6 * 2;
  const bool hasRoom = item.length > 0;
  item.length = sizeof(drm_i915_query_topology_info) + maskBytes;
  if (!hasRoom) return;
  auto& topology = *std::bit_cast<drm_i915_query_topology_info*>(item.data_ptr);
  topology.max_slices = topology.subslice_offset = topology.subslice_stride = 1;
  topology.max_subslices = 6;
  topology.max_eus_per_subslice = 16;
  topology.eu_offset = topology.eu_stride = 2;
  std::fill_n(topology.data, maskBytes, 0xFF);
  topology.data[0] = 0x01;
  topology.data[1] = 0x3F;
}

int answer(unsigned long request, void* argument) {
  static std::atomic<uint32_t> handles;
  switch (request) {
    case DRM_IOCTL_VERSION: {
      auto& version = *static_cast<drm_version*>(argument);
      version.name_len = version.date_len = version.desc_len = 4;
      for (char* text : {version.name, version.date, version.desc}) {
        if (text) std::string_view("i915").copy(text, 4);
      }
      return 0;
    }
    case DRM_IOCTL_I915_GETPARAM:
      *static_cast<drm_i915_getparam*>(argument)->value = 1;
      return 0;
    case DRM_IOCTL_I915_GEM_CREATE:
      static_cast<drm_i915_gem_create*>(argument)->handle = ++handles;
      return 0;
    case DRM_IOCTL_SYNCOBJ_CREATE:
      static_cast<drm_syncobj_create*>(argument)->handle = ++handles;
      return 0;
    case DRM_IOCTL_I915_GEM_MMAP: {
      auto& map = *static_cast<drm_i915_gem_mmap*>(argument);
      map.addr_ptr = reinterpret_cast<uintptr_t>(
          mmap(nullptr, map.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
      return 0;
    }
    case DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM:
      // Of these the driver needs only the size of the address space.
      static_cast<drm_i915_gem_context_param*>(argument)->value = uint64_t{1} << 48U;
      return 0;
    case DRM_IOCTL_I915_QUERY: {
      auto& item =
          *std::bit_cast<drm_i915_query_item*>(static_cast<drm_i915_query*>(argument)->items_ptr);
      if (item.query_id == DRM_I915_QUERY_TOPOLOGY_INFO) {
        describeTopology(item);
      } else {
        item.length = -EINVAL;
      }
      return 0;
    }
    default:
      return 0;
  }
}

}  // namespace

int drmGetDevices2(uint32_t /*flags*/, drmDevicePtr* devices, int /*max_devices*/) {
  if (devices) *devices = card();
  return 1;
}

int drmGetDevice2(int /*fd*/, uint32_t /*flags*/, drmDevicePtr* device) {
  *device = card();
  return 0;
}

void drmFreeDevice(drmDevicePtr* /*device*/) {}

void drmFreeDevices(drmDevicePtr* /*devices*/, int /*count*/) {}

int ioctl(int file, unsigned long request, ...) noexcept {
  va_list arguments;
  va_start(arguments, request);
  void* argument = va_arg(arguments, void*);
  va_end(arguments);
  // libdrm passes the request as an int, whose sign then fills the upper half.
  request = static_cast<uint32_t>(request);
  if (_IOC_TYPE(request) == DRM_IOCTL_BASE) return answer(request, argument);
  return static_cast<int>(syscall(SYS_ioctl, file, request, argument));
}
