#include "custom/instance.hpp"

#include <fmt/core.h>

#include "bench/ceilings.hpp"
#include "custom/check/dataflow.hpp"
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

void FrameInstance::keepResults() {
  const Dataflow flow(wiring_);
  const Plan& plan = wiring_.plan();
  for (const Resource& each : plan.resources) {
    const auto stated = std::ranges::find(plan.expected, each.name, &Expectation::resource);
    const bool isExpected = stated != plan.expected.end();
    const bool hasAnyOrder = flow.appendsTo(each.name) || (isExpected && stated->anyOrder == true);
    if ((isExpected || flow.isResult(each.name)) && !each.isScratch && !hasAnyOrder)
      kept_.insert_or_assign(each.name, read(each.name));
  }
}

std::optional<std::string> FrameInstance::differenceFromKept() {
  for (const auto& [name, kept] : kept_) {
    const Numbers now = read(name);
    if (now.bytes() == kept.bytes()) continue;
    double difference = 0;
    double size = 0;
    const auto add = [&](size_t /*index*/, double before, double after) {
      if (std::isfinite(before)) size += before * before;
      if (before != after && !(std::isnan(before) && std::isnan(after)))
        difference += (after - before) * (after - before);
    };
    forEachValue(add, &kept, &now);
    // A driver may fuse other multiplications and additions in another shader.
    const NumberTraits& traits = traitsOf(kept.type());
    const double bound = traits.isInteger() ? 0 : traits.bytes < 4 ? 1e-2 : 1e-4;
    if (!(difference <= bound * bound * size))
      return fmt::format("{} differs by {:.2g}", name, std::sqrt(difference / size));
  }
  return std::nullopt;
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
