#include "custom/frame.hpp"

#include "workload/kernel.hpp"

namespace pyro::custom {

WorkloadFrame::WorkloadFrame(const Wiring& wiring) {
  for (const Resource& resource : wiring.plan().resources) {
    const frame::View view = views[resource.name] = frame::newResourceLike(resource.view());
    resources.push_back(view);
    if (!wiring.mustRestore(resource)) continue;
    const frame::View untouched = resources.emplace_back(frame::newResourceLike(view));
    setup.push_back({frame::Copy{view, untouched}});
    preparation.push_back({frame::Copy{untouched, view}});
  }
  for (const WiredStep& wired : wiring.steps())
    commands.push_back(
        {dispatchOf(wired), {std::string(frameTimer), wired.step->name}, wired.step->repeat});
}

frame::Dispatch WorkloadFrame::dispatchOf(const WiredStep& wired) {
  frame::Dispatch dispatch{.name = wired.step->name,
                           .module = wired.module,
                           .constants = wired.constants,
                           .pushed = wired.pushed,
                           .groups = groupsFor(wired.step->threads, wired.interface.group),
                           .bytes = wired.bytes()};
  for (const auto& [declared, resource, sampling, uniforms] : wired.connections) {
    frame::Binding& binding = dispatch.bindings[declared.slot];
    binding.sampling = sampling;
    if (resource) {
      binding.view = views.at(resource->name);
      dispatch.readsWrittenUniforms |= declared.kind == shader::Kind::uniformBuffer;
    } else if (!uniforms.empty()) {
      const frame::Buffer block{frame::newResourceId(), uniforms.size()};
      binding.view = resources.emplace_back(block);
      setup.push_back({frame::Update{block, uniforms}});
    }
  }
  return dispatch;
}

}  // namespace pyro::custom
