#include "gpu/shader.hpp"

#include <spirv_cross/spirv_cross.hpp>

#include "base/error.hpp"
#include "shared/params.h"

namespace pyro::gpu {
namespace {

using spirv_cross::Compiler;

void reflectBindings(const Compiler& module, Shader& shader) {
  const auto used = module.get_shader_resources(module.get_active_interface_variables());
  const auto add = [&](const auto& resources, BindingKind kind) {
    for (const spirv_cross::Resource& resource : resources)
      shader.bindings[module.get_decoration(resource.id, spv::DecorationBinding)] = {kind};
  };
  add(used.uniform_buffers, BindingKind::uniformBuffer);
  add(used.storage_buffers, BindingKind::storageBuffer);
  add(used.sampled_images, BindingKind::sampledImage);
  add(used.storage_images, BindingKind::storageImage);
  for (const spirv_cross::Resource& block : used.push_constant_buffers)
    shader.pushBytes =
        static_cast<uint32_t>(module.get_declared_struct_size(module.get_type(block.base_type_id)));
}

void reflectConstants(const Compiler& module, Shader& shader) {
  for (const spirv_cross::SpecializationConstant& constant :
       module.get_specialization_constants()) {
    if (constant.constant_id < 32) shader.constantIds |= 1U << constant.constant_id;
  }
  std::array<spirv_cross::SpecializationConstant, 3> sides{};
  // The WorkgroupSize built-in, where there is one, overrides the LocalSize mode.
  const uint32_t builtIn =
      module.get_work_group_size_specialization_constants(sides[0], sides[1], sides[2]);
  for (uint32_t axis = 0; axis < 3; ++axis) {
    if (sides[axis].id != 0 && sides[axis].constant_id == axis) continue;
    shader.fixedGroup[static_cast<int>(axis)] = static_cast<int>(
        builtIn != 0 ? module.get_constant(builtIn).scalar(0, axis)
                     : module.get_execution_mode_argument(spv::ExecutionModeLocalSize, axis));
  }
}

}  // namespace

Shader parseShader(std::string fileName, std::string_view bytes) {
  Shader shader{.fileName = std::move(fileName), .code = std::vector<uint32_t>(bytes.size() / 4)};
  std::ranges::copy(bytes.substr(0, shader.code.size() * 4),
                    reinterpret_cast<char*>(shader.code.data()));
  if (shader.code.empty() || shader.code.front() != spv::MagicNumber)
    throw InputError("{}: this is not a SPIR-V file", shader.fileName);
  constexpr uint32_t functionEnd = 1U << spv::WordCountShift | spv::OpFunctionEnd;
  if (bytes.size() % 4 != 0 || shader.code.back() != functionEnd)
    throw InputError("{}: the SPIR-V is cut off or damaged", shader.fileName);
  try {
    const Compiler module(shader.code);
    reflectBindings(module, shader);
    reflectConstants(module, shader);
  } catch (const spirv_cross::CompilerError& error) {
    throw InputError("{}: the SPIR-V is cut off or damaged: {}", shader.fileName, error.what());
  }
  return shader;
}

Tuning Shader::adapt(Tuning tuning, const Kernel& kernel, const Limits& limits) const {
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
