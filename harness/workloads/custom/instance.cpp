#include "custom/instance.hpp"

#include "bench/ceilings.hpp"
#include "custom/contents.hpp"

namespace pyro::custom {

FrameInstance::FrameInstance(gpu::Device& device, Plan plan)
    : stream_(device.stream()), wiring_(std::move(plan), device.shaders()), arena_(device) {
  for (const frame::View& resource : frame_.resources) arena_.allocate(resource);
  for (const Resource& resource : wiring_.plan().resources) {
    if (!startsAsZeros(resource)) write(resource.name, initialContents(resource, wiring_.plan()));
  }
  stream_.run(frame_.setup);
  if (wiring_.plan().coldCache)
    frame_.preparation.push_back({bench::cacheEviction(device, arena_)});
}

Numbers FrameInstance::read(const std::string& name) const {
  const Resource& resource = wiring_.plan().resource(name);
  Numbers contents(resource.format.type, resource.count());
  stream_.read(frame_.views.at(name), contents.bytes());
  return contents;
}

void FrameInstance::write(const std::string& name, const Numbers& contents) {
  stream_.write(frame_.views.at(name), contents.bytes());
}

}  // namespace pyro::custom
