#include "bench/survey.hpp"

#include "scenario/codecs.hpp"

namespace pyro::bench {

std::vector<Alternative> alternativesTo(const Settings& base) {
  std::vector<Alternative> alternatives{{"", base}};
  const Json::Array flagValues{false, true};
  for (const auto& [name, setting, required] : settingKeys()) {
    const auto* values = setting.schema.at("enum").as<Json::Array>();
    if (setting.schema.at("type") == "boolean") values = &flagValues;
    if (!values || name == "precision") continue;
    for (const Json& value : *values) {
      Settings changed = base;
      setting.read(Node(value, name), changed);
      const auto* choice = value.as<std::string>();
      if (changed != base)
        alternatives.push_back({choice ? *choice : name + value.dump(), changed});
    }
  }
  return alternatives;
}

std::vector<gpu::Dispatch> kernelsOf(gpu::Device& device, Setup setup) {
  // Nothing runs, so a solver with a tolerance would see no residual and never start.
  setup.settings.tolerance.reset();
  sim::Simulation simulation(device, setup, sim::Output::frame);
  std::vector<gpu::Dispatch> kernels;
  const auto note = [&](const gpu::Dispatch& dispatch) {
    if (std::ranges::count(kernels, dispatch.kernel, &gpu::Dispatch::kernel) == 0)
      kernels.push_back(dispatch);
    return false;
  };
  simulation.stream().watched(note, [&] { simulation.frame(); });
  return kernels;
}

}  // namespace pyro::bench
