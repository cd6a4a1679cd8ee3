#include "explosion/passes/binding.hpp"

#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "frame/binder.hpp"
#include "shader/sources.hpp"
#include "shared/blocks.h"

namespace pyro::explosion {
namespace {

using frame::Argument;
using shader::Declaration;

// Something that a pass has for its shader.
struct Supply {
  uint32_t binding;  // where launchPass() puts it
  std::string what;  // "the field curl to read"
  Argument argument;
  std::string output{};  // the field, if the pass writes it
  frame::Filter filter = frame::Filter::linear;
  bool isInPlace = false;
};

Argument uniformBlock(std::vector<std::string> names, uint64_t bytes) {
  return {std::move(names), frame::Buffer{.bytes = bytes}, Argument::Use::uniform};
}

Argument storageBuffer(std::vector<std::string> names) {
  return {std::move(names), frame::Buffer{.bytes = UINT64_MAX}, Argument::Use::storage};
}

Argument volume(const std::string& name, shader::Format format, bool isOutput = false) {
  return {{name},
          frame::Image{.format = format},
          isOutput ? Argument::Use::storage : Argument::Use::any,
          true};
}

Supply supplyOf(const BoundField& bound, const Settings& settings) {
  using enum Field::Storage;
  const Field& field = fieldNamed(bound.field);
  const bool isBuffer = field.storage == packedPixels || field.storage == floatPixels ||
                        field.storage == solidBits ||
                        (field.storage == solverArray && settings.solverImpl == SolverImpl::tuned);
  const std::string name = bound.isOutput ? "new_" + bound.field : bound.field;
  return {bound.binding,
          fmt::format("the field {} to {}", bound.field, bound.isOutput ? "write" : "read"),
          isBuffer ? storageBuffer({name}) : volume(name, field.format(settings), bound.isOutput),
          bound.isOutput ? bound.field : ""};
}

std::vector<Supply> suppliesOf(const Pass& pass, const Settings& settings) {
  std::vector<Supply> supplies{
      {0, "the scene", uniformBlock({"scene"}, sizeof(kernels::SceneParams))}};
  if (pass.stage == stage::simulate)
    supplies.push_back({1, "the blocked faces", storageBuffer({"faces"})});
  std::set<bool> seen;
  for (const BoundField& bound : pass.boundFields()) {
    std::vector<std::string>& names =
        supplies.emplace_back(supplyOf(bound, settings)).argument.names;
    if (seen.insert(bound.isOutput).second)
      names.emplace_back(bound.isOutput ? "target" : "source");
  }
  // These are the bindings of shared/blocks.h.
  for (uint32_t binding = BINDING_SOURCE_LAYOUT;
       binding <= BINDING_CONTENTS && !pass.fieldsInBlocks(settings).empty(); ++binding) {
    supplies.push_back(
        binding == BINDING_SOURCE_LAYOUT || binding == BINDING_OWN_LAYOUT
            ? Supply{binding, "a layout of blocks", uniformBlock({}, sizeof(kernels::BlockLayout))}
            : Supply{binding, "a table of blocks", storageBuffer({})});
  }
  if (settings.isAdaptive()) {
    supplies.push_back({BINDING_FLOW_LAYOUT, "the layout of the levels",
                        uniformBlock({}, sizeof(kernels::FlowLayout))});
    for (uint32_t binding = BINDING_FLOW_SOURCE_TABLE; binding <= BINDING_FLOW_BLOCKS; ++binding)
      supplies.push_back({binding, "a table of the levels", storageBuffer({})});
  }
  supplies.push_back({BINDING_MESHES, "the distance fields", volume("meshes", {1})});
  if (pass.stage == stage::render) {
    supplies.push_back({BINDING_LAMPS, "the fire's lamps", volume("lamps", {4})});
    supplies.push_back({BINDING_SMOKE_MAP, "the map of the smoke", volume("smoke_map", {1})});
  }
  return supplies;
}

// Adds the other names under which a shader may take a field. Those are not listed in errors.
void addOtherNames(const shader::Interface& interface, std::vector<Supply>& supplies) {
  for (Supply other : std::vector(supplies)) {
    const Argument argument = other.argument;
    const auto takesIt = [&](const Declaration& each) {
      return !frame::argumentsFor(each, interface, {argument}, frame::Spelling::loose).empty();
    };
    // A field's plain name is the output, unless the shader has another name for that.
    if (!other.output.empty() && std::ranges::none_of(interface.declarations, takesIt)) {
      other.argument.names = {other.output};
      other.isInPlace = true;
      supplies.insert(supplies.begin(), other);
    }
    if (!other.output.empty() || !std::holds_alternative<frame::Image>(argument.view)) continue;
    // These are the min/max samplers of lib/maccormack.glsl.
    for (const auto& [prefix, filter] :
         {std::pair("lowest", frame::Filter::lowest), {"highest", frame::Filter::highest}}) {
      other.argument.names = {prefix + argument.names.front()};
      other.filter = filter;
      supplies.push_back(other);
    }
  }
}

std::string describe(const Supply& supply) {
  const auto* image = std::get_if<frame::Image>(&supply.argument.view);
  if (image)
    return fmt::format("{}, a 3D {}image of {}", supply.what,
                       supply.output.empty() ? "" : "storage ",
                       counted(static_cast<size_t>(image->format.channels), "channel"));
  if (supply.argument.use == Argument::Use::storage) return supply.what + ", a storage buffer";
  return fmt::format("{}, a uniform block of {} bytes", supply.what,
                     frame::bytesOf(supply.argument.view));
}

std::string nameInErrors(const Declaration& declared) {
  if (declared.names.empty()) return "binding " + declared.slot.number();
  // HLSL gathers its loose uniforms in a block that the user has never heard of.
  return declared.name() == "$Global" ? "the loose uniform " + declared.uniforms.at(0).name()
                                      : declared.name();
}

enum class Matching { byNumber, byName };

// What each declaration but the samplers gets. An error names the shader's side and the pass's.
std::map<shader::Slot, Supply> matchSupplies(const shader::Interface& interface,
                                             std::vector<Supply> supplies, Matching matching,
                                             const std::string& source, const Pass& pass) {
  std::vector<std::string> listed;
  for (Supply& supply : supplies) {
    std::vector<std::string>& names = supply.argument.names;
    if (!names.empty())
      listed.push_back(matching == Matching::byName
                           ? names.front()
                           : fmt::format("{} at {}", names.front(), supply.binding));
    if (matching == Matching::byNumber) names = {std::to_string(supply.binding)};
  }
  if (matching == Matching::byName) addOtherNames(interface, supplies);
  std::vector<Argument> arguments(supplies.size());
  std::ranges::transform(supplies, arguments.begin(), &Supply::argument);

  std::map<shader::Slot, Supply> matches;
  for (const Declaration& declared : interface.declarations) {
    if (declared.kind == shader::Kind::sampler) continue;
    std::vector<size_t> named =
        frame::argumentsFor(declared, interface, arguments, frame::Spelling::loose);
    std::erase_if(named,
                  [&](size_t index) { return supplies[index].isInPlace && !declared.writes; });
    const std::string declaration = fmt::format("{} declares {} as {}", source,
                                                nameInErrors(declared), frame::describe(declared));
    if (named.empty())
      throw InputError("{}, but the pass {} has only {}", declaration, pass.name, join(listed));
    const Supply& supply = supplies[named.front()];
    if (!frame::fits(supply.argument, declared, interface) ||
        declared.fixedBytes > frame::bytesOf(supply.argument.view))
      throw InputError("{}, but there the pass {} has {}", declaration, pass.name,
                       describe(supply));
    matches.emplace(declared.slot, supply);
  }
  return matches;
}

const shader::Module& shaderOf(const Pass& pass, const Settings& settings,
                               const shader::Library& shaders,
                               shader::Origin origin = shader::Origin::chosen) {
  return shaders.find(pass.kernel.shader, tagsOf(settings), origin, settings.shaders.value_or(""));
}

// A constant of the shader's own would be overwritten with a group's size or a switch.
void checkConstants(const shader::Module& module, const std::string& source) {
  constexpr uint32_t firstFreeId = 32;
  for (const shader::SpecializationConstant& constant : module.interface.constants) {
    const std::vector<std::string>& names = constant.names;
    const uint32_t id = constant.id;
    if (id >= firstFreeId || names.empty() || names.front().starts_with("local_size_")) continue;
    const std::string& name = names.front();
    if (shader::embeddedSource("lib/kernel.glsl")->find(" " + name + " = ") ==
        std::string_view::npos)
      throw InputError(
          "{} gives {} a constant_id below 32, but those are set by the harness; take one from 32 "
          "on",
          source, name);
  }
}

void checkPushConstants(const shader::Module& module, const std::string& source, const Pass& pass) {
  std::pair given("StepParams", sizeof(kernels::StepParams));
  if (pass.stage == stage::shadow) given = {"ShadowParams", sizeof(kernels::ShadowParams)};
  if (pass.stage == stage::render) given = {"RenderParams", sizeof(kernels::RenderParams)};
  if (module.interface.pushBytes > given.second)
    throw InputError("{} declares {} bytes of push constants, but the pass {} has {}, of {} bytes",
                     source, module.interface.pushBytes, pass.name, given.first, given.second);
}

Kernel kernelFor(Kernel kernel, const shader::Module& module, Grid extent) {
  const Grid fixedGroup = fixedGroupOf(module);
  const glm::bvec3 fixed = glm::notEqual(fixedGroup, Grid(0));
  kernel.fp16.group = kernel.fp32.group = glm::mix(kernel.fp32.group, fixedGroup, fixed);
  const bool anyShape = glm::all(fixed) && module.interface.ignoresGroups;
  for (const glm::ivec3 group : volumeGroups()) {
    if ((anyShape || glm::mix(group, fixedGroup, fixed) == group) && (extent.z > 1 || group.z == 1))
      kernel.space.groups.push_back(group);
  }
  if (glm::all(fixed) && !anyShape) kernel.space.groups.clear();
  return kernel;
}

}  // namespace

void checkBindings(const Setup& setup, const shader::Library& shaders) {
  for (const PlannedPass& planned : planFrame(setup)) {
    const Pass& pass = *planned.pass;
    if (pass.kernel.isUsers) fittedToShader(pass, setup, shaders);
    if (pass.kernel.isUsers || pass.record) continue;
    const shader::Module& module = shaderOf(pass, setup.settings, shaders);
    if (&module == &shaderOf(pass, setup.settings, shaders, shader::Origin::embedded)) continue;
    // An edit may leave its output alone, to show what the rest costs. Its check then fails.
    matchSupplies(module.interface, suppliesOf(pass, setup.settings), Matching::byNumber,
                  "the replacement of " + module.fileName, pass);
  }
}

Pass fittedToShader(Pass pass, const Setup& setup, const shader::Library& shaders) {
  const shader::Module& module = shaderOf(pass, setup.settings, shaders);
  const std::string& source = std::ranges::find(setup.passes, pass.name, &OwnPass::name)->source;
  checkConstants(module, source);
  checkPushConstants(module, source, pass);
  pass.kernel = kernelFor(pass.kernel, module, fieldNamed(pass.writes.front()).extent(setup));

  // An optimized module has lost its names.
  const bool hasNames = std::ranges::none_of(
      module.interface.declarations, [](const Declaration& each) { return each.names.empty(); });
  const std::vector<Supply> supplies = suppliesOf(pass, setup.settings);
  const auto matches = matchSupplies(
      module.interface, supplies, hasNames ? Matching::byName : Matching::byNumber, source, pass);
  for (const Supply& supply : supplies) {
    const auto takesIt = [&](const auto& match) { return match.second.binding == supply.binding; };
    if (!supply.output.empty() && std::ranges::none_of(matches, takesIt))
      throw InputError(
          "{} writes nothing to {}, but there the pass {} has {}", source,
          hasNames ? supply.argument.names.front() : fmt::format("binding {}", supply.binding),
          pass.name, describe(supply));
  }
  for (const auto& [slot, supply] : matches) {
    if (supply.isInPlace) pass.inPlace.push_back(supply.output);
  }
  pass.adjust = [=](const World& /*world*/, Launch& launch) {
    const frame::Bindings supplied = std::exchange(launch.bindings, {});
    for (const auto& [slot, supply] : matches) {
      launch.bindings[slot] = supplied.at({.binding = supply.binding});
      launch.bindings[slot].sampling = {supply.filter};
    }
  };
  return pass;
}

}  // namespace pyro::explosion
