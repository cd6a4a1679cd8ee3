#include "frame/resources.hpp"

#include <atomic>
#include <glm/common.hpp>

namespace pyro::frame {

ResourceId newResourceId() {
  static std::atomic<ResourceId> last = 0;
  return ++last;
}

uint64_t Image::bytes() const {
  uint64_t texels = 0;
  for (uint32_t mip = 0; mip < mips; ++mip)
    texels += cellCount(glm::max(size >> static_cast<int>(mip), 1));
  return texels * layers * format.texelBytes();
}

ResourceId resourceOf(const View& view) {
  return std::visit([](const auto& each) { return each.resource; }, view);
}

uint64_t bytesOf(const View& view) {
  const auto* image = std::get_if<Image>(&view);
  return image ? image->bytes() : std::get<Buffer>(view).bytes;
}

View newResourceLike(View view) {
  std::visit([](auto& each) { each.resource = newResourceId(); }, view);
  if (auto* image = std::get_if<Image>(&view)) {
    image->firstMip = image->firstLayer = 0;
  } else {
    std::get<Buffer>(view).offset = 0;
  }
  return view;
}

}  // namespace pyro::frame
