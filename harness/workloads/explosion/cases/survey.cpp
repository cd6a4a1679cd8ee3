#include "explosion/cases/survey.hpp"

#include "explosion/scene/codecs.hpp"

namespace pyro::explosion {

std::vector<Alternative> alternativesTo(const Settings& base) {
  std::vector<Alternative> alternatives{{"", base}};
  const JsonArray flagValues{false, true};
  for (const auto& [name, setting, required] : settingKeys()) {
    const auto* values = memberOf(setting.schema, "enum").get_ptr<const JsonArray*>();
    if (memberOf(setting.schema, "type") == "boolean") values = &flagValues;
    if (!values || name == "precision") continue;
    for (const Json& value : *values) {
      Settings changed = base;
      setting.read(Node(value, name), changed);
      const auto* choice = value.get_ptr<const std::string*>();
      if (changed != base && !changed.whyUnsupported())
        alternatives.push_back({choice ? *choice : name + oneLine(value), changed});
    }
  }
  return alternatives;
}

std::vector<KernelUse> kernelsOf(gpu::Device& device, Setup setup) {
  // Nothing runs, so a solver with a tolerance would see no residual and never start.
  setup.settings.tolerance.reset();
  Simulation simulation(device, setup, Output::frame);
  std::vector<KernelUse> kernels;
  simulation.world().launch.divertTo([&](const Launch& launch, const shader::Module& module) {
    const Kernel& kernel = *launch.kernel;
    const bool tunable =
        !kernel.space.groups.empty() && (kernel.isUsers || fixedGroupOf(module) == Grid(0));
    if (std::ranges::none_of(
            kernels, [&](const KernelUse& each) { return each.kernel.name == kernel.name; }))
      kernels.push_back({kernel, launch.tuning.value_or(kernel.fp32), tunable});
  });
  simulation.frame();
  return kernels;
}

}  // namespace pyro::explosion
