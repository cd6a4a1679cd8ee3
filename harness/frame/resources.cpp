#include "frame/resources.hpp"

#include <atomic>

namespace pyro::frame {

ResourceId newResourceId() {
  static std::atomic<ResourceId> last = 0;
  return ++last;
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
  return view;
}

}  // namespace pyro::frame
