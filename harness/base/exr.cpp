#include "base/exr.hpp"

#include <tinyexr.h>

#include <array>
#include <cstdlib>
#include <memory>

#include "base/error.hpp"
#include "base/half.hpp"

namespace pyro {

std::string encodeExr(const std::vector<glm::vec4>& pixels, glm::ivec2 size) {
  // The format wants its channels in the order of their names.
  std::array<EXRChannelInfo, 4> channels{{{"A"}, {"B"}, {"G"}, {"R"}}};
  std::array<std::vector<uint16_t>, 4> planes;
  std::array<unsigned char*, 4> starts{};
  for (size_t i = 0; i < planes.size(); ++i) {
    for (const glm::vec4& pixel : pixels)
      planes[i].push_back(toHalf(pixel[3 - static_cast<int>(i)]));
    starts[i] = reinterpret_cast<unsigned char*>(planes[i].data());
  }
  std::array<int, 4> types{};
  types.fill(TINYEXR_PIXELTYPE_HALF);
  const EXRHeader header{.channels = channels.data(),
                         .pixel_types = types.data(),
                         .num_channels = 4,
                         .compression_type = TINYEXR_COMPRESSIONTYPE_ZIP,
                         .requested_pixel_types = types.data()};
  const EXRImage image{
      .images = starts.data(), .width = size.x, .height = size.y, .num_channels = 4};
  unsigned char* bytes = nullptr;
  const size_t length = SaveEXRImageToMemory(&image, &header, &bytes, nullptr);
  const std::unique_ptr<unsigned char, decltype(&std::free)> owner(bytes, &std::free);
  if (length == 0) throw WriteError("cannot encode an EXR of {} by {} pixels", size.x, size.y);
  return {reinterpret_cast<const char*>(bytes), length};
}

}  // namespace pyro
