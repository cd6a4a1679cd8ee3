#include "gpu/shader.hpp"

#include <glm/common.hpp>
#include <spirv_cross/spirv_cross.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "gpu/formats.hpp"
#include "gpu/spirv_edits.hpp"
#include "shared/params.h"

namespace pyro::gpu {
namespace {

using spirv_cross::Compiler;

constexpr uint32_t mostBindings = 64;

void declare(const Compiler& module, const spirv_cross::Resource& resource, BindingKind kind,
             Shader& shader) {
  const uint32_t slot = module.get_decoration(resource.id, spv::DecorationBinding);
  const spirv_cross::SPIRType& type = module.get_type(resource.type_id);
  const std::string what =
      fmt::format("{}: {} at binding {}", shader.fileName, resource.name, slot);
  if (slot >= mostBindings || !type.array.empty())
    throw InputError(
        "{} must be no array, and at a binding below {} of set 0, or below 16 of sets 0 to 3", what,
        mostBindings);

  // Several blocks may be views of one buffer.
  const auto [entry, added] = shader.bindings.try_emplace(slot, Declaration{kind});
  Declaration& declared = entry->second;
  if (!added && (kind != BindingKind::storageBuffer || declared.kind != kind))
    throw InputError("{} shares its binding with {}", what,
                     declared.names.empty() ? "another" : declared.names.front());
  for (const uint32_t id : {uint32_t{resource.id}, uint32_t{resource.base_type_id}}) {
    if (!module.get_name(id).empty()) declared.names.push_back(module.get_name(id));
  }
  // HLSL gathers its loose uniforms in a block that the user has never heard of.
  if (resource.name == "$Global")
    declared.names = {"the loose uniform " + module.get_member_name(resource.base_type_id, 0)};
  if (kind == BindingKind::uniformBuffer)
    declared.blockBytes = module.get_declared_struct_size(module.get_type(resource.base_type_id));
  if (kind == BindingKind::storageBuffer)
    declared.writable |=
        !module.get_buffer_block_flags(resource.id).get(spv::DecorationNonWritable);
  if (!declared.isImage()) return;
  declared.isVolume = type.image.dim == spv::Dim3D &&
                      module.get_type(type.image.type).basetype == spirv_cross::SPIRType::Float;
  if (kind != BindingKind::storageImage) return;
  declared.writable = !module.has_decoration(resource.id, spv::DecorationNonWritable);
  declared.format = formatOfSpirv(type.image.format);
  declared.variableId = resource.id;
}

void reflectBindings(const Compiler& module, Shader& shader) {
  const auto used = module.get_shader_resources(module.get_active_interface_variables());
  using enum BindingKind;
  for (const auto& [resources, kind] : {std::pair(&used.uniform_buffers, uniformBuffer),
                                        {&used.storage_buffers, storageBuffer},
                                        {&used.sampled_images, sampledImage},
                                        {&used.storage_images, storageImage},
                                        {&used.separate_images, texture},
                                        {&used.separate_samplers, sampler}}) {
    for (const spirv_cross::Resource& resource : *resources)
      declare(module, resource, kind, shader);
  }
  for (const spirv_cross::Resource& block : used.push_constant_buffers)
    shader.pushBytes =
        static_cast<uint32_t>(module.get_declared_struct_size(module.get_type(block.base_type_id)));
}

void chooseEntry(Compiler& module, const std::string& wanted, Shader& shader) {
  std::vector<std::string> names;
  for (const spirv_cross::EntryPoint& entry : module.get_entry_points_and_stages()) {
    if (entry.execution_model == spv::ExecutionModelGLCompute) names.push_back(entry.name);
  }
  shader.entry = wanted.empty() && names.size() == 1 ? names.front() : wanted;
  if (std::ranges::count(names, shader.entry) == 0)
    throw InputError("{}: `entry` must name one of its compute entry points, which are: {}",
                     shader.fileName, names.empty() ? "none" : join(names));
  module.set_entry_point(shader.entry, spv::ExecutionModelGLCompute);
}

bool ignoresGroups(Compiler& module) {
  module.update_active_builtins();
  constexpr std::array revealing{spv::BuiltInLocalInvocationId, spv::BuiltInLocalInvocationIndex,
                                 spv::BuiltInWorkgroupId, spv::BuiltInNumWorkgroups};
  return std::ranges::none_of(revealing,
                              [&](spv::BuiltIn each) {
                                return module.has_active_builtin(each, spv::StorageClassInput);
                              }) &&
         std::ranges::count(module.get_declared_capabilities(), spv::CapabilityGroupNonUniform) ==
             0;
}

void reflectConstants(const Compiler& module, Shader& shader) {
  std::array<spirv_cross::SpecializationConstant, 3> sides{};
  // The WorkgroupSize built-in, where there is one, overrides the LocalSize mode.
  const uint32_t builtIn =
      module.get_work_group_size_specialization_constants(sides[0], sides[1], sides[2]);
  glm::ivec3 stated(1);
  for (uint32_t axis = 0; axis < 3; ++axis) {
    stated[static_cast<int>(axis)] = static_cast<int>(
        builtIn != 0 ? module.get_constant(builtIn).scalar(0, axis)
                     : module.get_execution_mode_argument(spv::ExecutionModeLocalSize, axis));
  }
  shader.fixedGroup = stated;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    if (sides[axis].id != 0 && sides[axis].constant_id == axis)
      shader.fixedGroup[static_cast<int>(axis)] = 0;
  }
  // A size that is stated after including lib/kernel.glsl only becomes the default of its
  // constants.
  if (stated != glm::max(shader.fixedGroup, 1)) shader.fixedGroup = stated;
  for (const auto& [id, number] : module.get_specialization_constants()) {
    const bool isSide =
        std::ranges::any_of(sides, [id = id](const auto& side) { return side.id == id; });
    // A side under any other id keeps its default.
    if (number >= 32 || (isSide && (number >= 3 || sides[number].id != id))) continue;
    shader.constantIds |= 1U << number;
    if (!isSide && !module.get_name(id).empty())
      shader.constantNames.push_back(module.get_name(id));
  }
}

}  // namespace

Shader parseShader(std::string fileName, std::string_view bytes, const std::string& entry) {
  Shader shader{.fileName = std::move(fileName), .code = std::vector<uint32_t>(bytes.size() / 4)};
  std::ranges::copy(bytes.substr(0, shader.code.size() * 4),
                    reinterpret_cast<char*>(shader.code.data()));
  if (shader.code.empty() || shader.code.front() != spv::MagicNumber)
    throw InputError("{}: this is not a SPIR-V file", shader.fileName);
  constexpr uint32_t functionEnd = 1U << spv::WordCountShift | spv::OpFunctionEnd;
  if (bytes.size() % 4 != 0 || shader.code.back() != functionEnd)
    throw InputError("{}: the SPIR-V is cut off or damaged", shader.fileName);
  constexpr uint32_t newestVersion = 0x010500;
  if (shader.code[1] > newestVersion)
    throw InputError("{}: this SPIR-V is newer than 1.5; compile it for Vulkan 1.2",
                     shader.fileName);
  try {
    mergeSets(shader.code);
    Compiler module(shader.code);
    chooseEntry(module, entry, shader);
    shader.ignoresGroups = ignoresGroups(module) && !hasBarrier(shader.code);
    reflectBindings(module, shader);
    reflectConstants(module, shader);
  } catch (const spirv_cross::CompilerError& error) {
    throw InputError("{}: the SPIR-V is cut off or damaged: {}", shader.fileName, error.what());
  }
  return shader;
}

Tuning Shader::adapt(Tuning tuning, const Kernel& kernel, const Limits& limits) const {
  if (kernel.isUsers && ignoresGroups && cellCount(fixedGroup) > 0) return tuning;
  const glm::ivec3 planned = tuning.group;
  for (int axis = 0; axis < 3; ++axis) {
    if (fixedGroup[axis] != 0) tuning.group[axis] = fixedGroup[axis];
    const bool countsCells = (constantIds >> (CONSTANT_CELLS_X + axis) & 1U) != 0;
    if (!countsCells && !kernel.hostPlansGroups) tuning.cells[axis] = 1;
  }
  if (tuning.group == planned) return tuning;
  if (kernel.hostPlansGroups) {
    throw DeviceError(
        "{} fixes its local_size at {}, but its work is laid out for {}; declare local_size_x_id = "
        "0, local_size_y_id = 1 and local_size_z_id = 2",
        fileName, gridName(tuning.group), gridName(planned));
  }
  if (!kernel.fits(tuning, limits)) {
    throw DeviceError("{} fixes its local_size at {}, which is more than the device can run",
                      fileName, gridName(tuning.group));
  }
  return tuning;
}

}  // namespace pyro::gpu
