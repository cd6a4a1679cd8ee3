#include "custom/frame.hpp"

#include "workload/kernel.hpp"

namespace pyro::custom {

WorkloadFrame::WorkloadFrame(const Wiring& wiring) {
  for (const Resource& resource : wiring.plan().resources) addResource(resource, wiring);
  for (const WiredStep& wired : wiring.steps())
    commands.push_back(
        {operationOf(wired), {std::string(frameTimer), wired.step->name}, wired.step->repeat});
  if (uniforms_.bytes > 0) resources.emplace_back(uniforms_);
}

void WorkloadFrame::addResource(const Resource& resource, const Wiring& wiring) {
  frame::View& view = views[resource.name] = resource.view();
  const frame::ResourceId id = frame::resourceOf(
      resource.mip == 0 ? resources.emplace_back(frame::newResourceLike(resource.viewOfAllMips()))
                        : views.at((&resource - 1)->name));
  std::visit([&](auto& each) { each.resource = id; }, view);
  if (!wiring.mustRestore(resource)) return;
  const frame::View untouched = resources.emplace_back(frame::newResourceLike(view));
  setup.push_back({frame::Copy{view, untouched}});
  preparation.push_back({frame::Copy{untouched, view}});
}

frame::View WorkloadFrame::viewOf(const Part& part) const {
  frame::View view = part.view;
  std::visit([&](auto& each) { each.resource = frame::resourceOf(views.at(part.resource->name)); },
             view);
  return view;
}

std::vector<frame::Address> WorkloadFrame::addressesIn(const Block& block) const {
  std::vector<frame::Address> addresses;
  addresses.reserve(block.addresses.size());
  for (const auto& [offset, part] : block.addresses)
    addresses.push_back({offset, std::get<frame::Buffer>(viewOf(part))});
  return addresses;
}

frame::Buffer WorkloadFrame::addUniforms(const Block& block) {
  if (block.addresses.empty() && blocks_.contains(block.bytes)) return blocks_.at(block.bytes);
  // No device asks for a coarser alignment. Direct3D reads a block in rows of 16 bytes.
  constexpr uint64_t alignment = 256;
  const frame::Buffer range{uniforms_.resource, (block.bytes.size() + 15) / 16 * 16,
                            uniforms_.bytes};
  uniforms_.bytes += (range.bytes + alignment - 1) / alignment * alignment;
  setup.push_back({frame::Update{range, block.bytes, addressesIn(block)}});
  if (block.addresses.empty()) blocks_[block.bytes] = range;
  return range;
}

frame::Operation WorkloadFrame::operationOf(const WiredStep& wired) {
  if (wired.step->kind == Step::Kind::copy)
    return frame::Copy{viewOf(wired.from), viewOf(wired.to)};
  if (wired.step->kind == Step::Kind::fill) return frame::Clear{viewOf(wired.to), wired.word};
  return dispatchOf(wired);
}

frame::Dispatch WorkloadFrame::dispatchOf(const WiredStep& wired) {
  const Step& step = *wired.step;
  const glm::ivec3 group = wired.interface->group;
  frame::Dispatch dispatch{
      .name = step.name,
      .module = wired.module,
      .constants = wired.constants,
      .pushed = wired.pushed.bytes,
      .groups =
          step.threads ? groupsFor(*step.threads, group) : step.groups.value_or(glm::ivec3(1)),
      .bytes = wired.bytes(),
      .addresses = addressesIn(wired.pushed),
      .subgroupSize = step.subgroupSize,
      .hasFullSubgroups =
          step.subgroupSize != 0 && static_cast<uint32_t>(group.x) % step.subgroupSize == 0,
      .overlapsNext = step.overlapsNext,
      .allowedFaults = step.allowedFaults};
  if (wired.groupCounts.resource)
    dispatch.groupCounts = std::get<frame::Buffer>(viewOf(wired.groupCounts));
  for (const auto& [declared, slot, part, sampling, uniforms] : wired.connections) {
    frame::Binding& binding = dispatch.bindings[slot];
    binding.sampling = sampling;
    if (part.resource) {
      binding.view = viewOf(part);
      dispatch.readsWrittenUniforms |= declared.kind == shader::Kind::uniformBuffer;
    } else if (!uniforms.bytes.empty()) {
      binding.view = addUniforms(uniforms);
    }
  }
  return dispatch;
}

}  // namespace pyro::custom
