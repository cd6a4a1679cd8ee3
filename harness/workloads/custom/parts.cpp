#include "custom/parts.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace pyro::custom {

std::span<const Resource> Part::levels() const {
  const auto* image = std::get_if<frame::Image>(&view);
  return {resource, image ? image->mips : 1};
}

Part partOf(const Target& target, const Plan& plan, const std::string& place, Levels levels) {
  const Resource& whole = plan.resource(target.name, place);
  if (whole.isImage ? target.offset || target.size : target.mip || target.layer)
    throw InputError("{}: {} is {}, so a view of it has {}", place, whole.name, whole.kind(),
                     whole.isImage ? "`mip` and `layer`" : "`offset` and `size`");
  if (!whole.isImage) {
    auto range = std::get<frame::Buffer>(whole.view());
    range.offset = target.offset.value_or(0);
    if (range.offset + target.size.value_or(1) > whole.bytes())
      throw InputError("{}: the view ends after the {} bytes of {}", place, whole.bytes(),
                       whole.name);
    range.bytes = target.size.value_or(whole.bytes() - range.offset);
    range.format = target.as.value_or(range.format);
    return {&whole, range};
  }
  if (whole.mip + target.mip.value_or(0) >= whole.mips ||
      target.layer.value_or(0) >= whole.layers.value_or(1))
    throw InputError("{}: {} has only {} and {}, which count from 0", place, whole.name,
                     counted(whole.mips - whole.mip, "mip level"),
                     counted(whole.layers.value_or(1), "layer"));
  const Resource& level = *(&whole + target.mip.value_or(0));
  auto image = std::get<frame::Image>(levels == Levels::all && !target.mip && level.mip == 0
                                          ? level.viewOfAllMips()
                                          : level.view());
  if (target.layer) {
    image.firstLayer = *target.layer;
    image.layers = 1;
  }
  return {&level, image};
}

Part rangeOf(const Target& target, const Plan& plan, const std::string& place) {
  const Part part = partOf(target, plan, place);
  if (part.resource->isImage)
    throw InputError("{}: {} is {}; expected a buffer", place, target.name, part.resource->kind());
  return part;
}

}  // namespace pyro::custom
