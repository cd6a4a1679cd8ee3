#include "explosion/passes/binding.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "shared/blocks.h"
#include "workload/bindings.hpp"
#include "workload/sources.hpp"

namespace pyro::explosion {
namespace {

Offer offerOfField(const Field& field, const Settings& settings, bool isOutput) {
  using enum Field::Storage;
  const std::string name(field.name);
  const bool isBuffer = field.storage == packedPixels || field.storage == floatPixels ||
                        field.storage == solidBits ||
                        (field.storage == solverArray && settings.solverImpl == SolverImpl::tuned);
  return {.what = fmt::format("the field {} to {}", name, isOutput ? "write" : "read"),
          .names = {isOutput ? "new_" + name : name},
          .kind = isBuffer ? Offer::Kind::buffer : Offer::Kind::image,
          .isOutput = isOutput,
          .format = field.format(settings),
          .nameInPlace = isOutput ? name : ""};
}

// In the order in which launchPass() binds them.
std::vector<Offer> offersOf(const Pass& pass, const Settings& settings) {
  std::vector<Offer> offers{{.what = "the scene",
                             .names = {"scene"},
                             .kind = Offer::Kind::constants,
                             .bytes = sizeof(shader::SceneParams)}};
  if (pass.stage == stage::simulate)
    offers.push_back(
        {.what = "the blocked faces", .names = {"faces"}, .kind = Offer::Kind::buffer});
  const auto add = [&](const std::string& name, bool isOutput, bool isFirst) {
    if (fieldNamed(name).storage == Field::Storage::lastChannel) return;
    offers.push_back(offerOfField(fieldNamed(name), settings, isOutput));
    if (isFirst) offers.back().names.emplace_back(isOutput ? "target" : "source");
  };
  for (const Input& input : pass.reads) add(input.field, false, &input == pass.reads.data());
  for (const std::string& name : pass.writes) add(name, true, &name == pass.writes.data());
  return offers;
}

// The bindings of shared/blocks.h.
void offerBlocks(std::vector<Offer>& offers) {
  offers.resize(BINDING_SOURCE_LAYOUT, {.what = "nothing", .kind = Offer::Kind::constants});
  for (int slot = BINDING_SOURCE_LAYOUT; slot <= BINDING_CONTENTS; ++slot) {
    const bool isLayout = slot == BINDING_SOURCE_LAYOUT || slot == BINDING_OWN_LAYOUT;
    offers.push_back({.what = isLayout ? "a layout of blocks" : "a table of blocks",
                      .kind = isLayout ? Offer::Kind::constants : Offer::Kind::buffer,
                      .isOutput = slot == BINDING_CONTENTS,
                      .bytes = sizeof(shader::BlockLayout)});
  }
}

// Those of Resources::bindSurroundings().
void offerSurroundings(const Pass& pass, std::vector<Offer>& offers) {
  offers.resize(BINDING_MESHES, {.what = "nothing", .kind = Offer::Kind::constants});
  offers.push_back({.what = "the distance fields", .names = {"meshes"}, .format = {1}});
  if (pass.stage == stage::render)
    offers.push_back({.what = "the fire's lamps", .names = {"lamps"}});
}

const gpu::Shader& shaderOf(const Pass& pass, const Settings& settings,
                            const gpu::ShaderLibrary& shaders,
                            gpu::ShaderSet set = gpu::ShaderSet::chosen) {
  return shaders.find(pass.kernel.shader, tagsOf(settings), set, settings.shaders.value_or(""));
}

// A constant of the shader's own would be overwritten with a group's size or a switch.
void checkConstants(const gpu::Shader& shader, const std::string& source) {
  for (const std::string& name : shader.constantNames) {
    if (embeddedSource("lib/kernel.glsl")->find(" " + name + " = ") == std::string_view::npos)
      throw InputError(
          "{} gives {} a constant_id below 32, but those are set by the harness; take one from 32 "
          "on",
          source, name);
  }
}

void checkPushConstants(const gpu::Shader& shader, const std::string& source, const Pass& pass) {
  std::pair given("StepParams", sizeof(shader::StepParams));
  if (pass.stage == stage::shadow) given = {"ShadowParams", sizeof(shader::ShadowParams)};
  if (pass.stage == stage::render) given = {"RenderParams", sizeof(shader::RenderParams)};
  if (shader.pushBytes > given.second)
    throw InputError("{} declares {} bytes of push constants, but the pass {} has {}, of {} bytes",
                     source, shader.pushBytes, pass.name, given.first, given.second);
}

gpu::Kernel kernelFor(gpu::Kernel kernel, const gpu::Shader& shader, Grid extent) {
  const glm::bvec3 fixed = glm::notEqual(shader.fixedGroup, Grid(0));
  kernel.fp16.group = kernel.fp32.group = glm::mix(kernel.fp32.group, shader.fixedGroup, fixed);
  const bool anyShape = glm::all(fixed) && shader.ignoresGroups;
  for (const glm::ivec3 group : gpu::volumeGroups()) {
    if ((anyShape || glm::mix(group, shader.fixedGroup, fixed) == group) &&
        (extent.z > 1 || group.z == 1))
      kernel.space.groups.push_back(group);
  }
  if (glm::all(fixed) && !anyShape) kernel.space.groups.clear();
  return kernel;
}

}  // namespace

void checkBindings(const Setup& setup, const gpu::ShaderLibrary& shaders) {
  for (const PlannedPass& planned : planFrame(setup)) {
    const Pass& pass = *planned.pass;
    if (pass.kernel.isUsers) fittedToShader(pass, setup, shaders);
    if (pass.kernel.isUsers || pass.record) continue;
    const gpu::Shader& shader = shaderOf(pass, setup.settings, shaders);
    if (&shader == &shaderOf(pass, setup.settings, shaders, gpu::ShaderSet::embedded)) continue;
    // An edit may leave its output alone, to show what the rest costs. Its check then fails.
    std::vector<Offer> offers = offersOf(pass, setup.settings);
    if (!pass.fieldsInBlocks(setup.settings).empty()) offerBlocks(offers);
    offerSurroundings(pass, offers);
    for (Offer& offer : offers) offer.isRequired = false;
    matchBindings(shader, offers, Matching::byPosition, "the replacement of " + shader.fileName,
                  pass.name);
  }
}

Pass fittedToShader(Pass pass, const Setup& setup, const gpu::ShaderLibrary& shaders) {
  const gpu::Shader& shader = shaderOf(pass, setup.settings, shaders);
  const std::string& source = std::ranges::find(setup.passes, pass.name, &OwnPass::name)->source;
  checkConstants(shader, source);
  checkPushConstants(shader, source, pass);
  pass.kernel = kernelFor(pass.kernel, shader, fieldNamed(pass.writes.front()).extent(setup));

  std::vector<Offer> offers = offersOf(pass, setup.settings);
  offerSurroundings(pass, offers);
  // Where each offer is among the bindings of launchPass(), and its filter.
  std::vector<std::pair<size_t, gpu::Filter>> origins;
  for (size_t i = 0; i < offers.size(); ++i) origins.emplace_back(i, gpu::Filter::linear);
  for (size_t i = 0, count = offers.size(); i < count && matchingFor(shader) == Matching::byName;
       ++i) {
    if (offers[i].isOutput || offers[i].kind != Offer::Kind::image) continue;
    // The min/max samplers of lib/maccormack.glsl. Without a description they are not advertised.
    for (const auto& [prefix, filter] :
         {std::pair("lowest", gpu::Filter::lowest), {"highest", gpu::Filter::highest}}) {
      offers.push_back({.names = {prefix + offers[i].names.front()}, .format = offers[i].format});
      origins.emplace_back(i, filter);
    }
  }
  const std::map<uint32_t, Match> matches =
      matchBindings(shader, offers, matchingFor(shader), source, pass.name);
  for (const auto& [slot, match] : matches) {
    if (match.inPlace) pass.inPlace.push_back(offers[match.offer].nameInPlace);
  }
  pass.adjust = [=](const World& /*world*/, gpu::Dispatch& dispatch) {
    const std::vector<gpu::Binding> offered = std::exchange(dispatch.bindings, {});
    for (const auto& [slot, match] : matches) {
      dispatch.bindings.resize(slot + 1);
      dispatch.bindings[slot] = offered[origins[match.offer].first];
      dispatch.bindings[slot].sampling = {origins[match.offer].second};
    }
  };
  return pass;
}

}  // namespace pyro::explosion
