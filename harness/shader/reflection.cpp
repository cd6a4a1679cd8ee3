// Reads a module's Interface with SPIRV-Cross.

#include <cstring>
#include <glm/vec2.hpp>
#include <map>
#include <set>
#include <spirv_cross/spirv_cross.hpp>

#include "base/error.hpp"
#include "shader/instructions.hpp"
#include "shader/newer_spirv.hpp"

namespace pyro::shader {
namespace {

using spirv_cross::SPIRType;

// The library keeps the lengths of arrays and the shared variables to its subclasses.
class Reflector : spirv_cross::Compiler {
 public:
  Reflector(const Module& module, const Constants& constants)
      : Compiler(newer::disguised(module.code)), module_(module) {
    for (const auto type : instructionsOf(std::span(module.code), spv::OpTypeFloat)) {
      if (type.size() == 4 && type[2] == 16) bfloats_.insert(type[1]);
    }
    set_entry_point(module.entry, spv::ExecutionModelGLCompute);
    specialize(constants);
  }

  Interface describe() {
    Interface interface;
    const auto used = get_shader_resources(get_active_interface_variables());
    using enum Kind;
    for (const auto& [resources, kind] : {std::pair(&used.uniform_buffers, uniformBuffer),
                                          {&used.storage_buffers, storageBuffer},
                                          {&used.sampled_images, sampledImage},
                                          {&used.storage_images, storageImage},
                                          {&used.separate_images, texture},
                                          {&used.separate_samplers, sampler}}) {
      for (const spirv_cross::Resource& resource : *resources)
        include(declarationOf(resource, kind), interface.declarations);
    }
    std::ranges::sort(interface.declarations, {}, &Declaration::slot);
    for (const spirv_cross::Resource& block : used.push_constant_buffers) {
      interface.pushed = uniformsOf(block);
      interface.pushBytes =
          static_cast<uint32_t>(bytesOf(get_type(block.base_type_id)) + 3) / 4 * 4;
    }
    describeGroup(interface);
    describeConstants(interface);
    describeMatrices(interface);
    describeIdle(interface);
    interface.takesFilteredSamples = has(spv::OpImageSampleExplicitLod);
    interface.wasHlsl = ir.source.hlsl;
    return interface;
  }

 private:
  bool has(spv::Op opcode) const {
    return !instructionsOf(std::span(module_.code), opcode).empty();
  }

  bool isAddress(const SPIRType& type) const { return type_is_top_level_physical_pointer(type); }
  bool isArray(const SPIRType& type) const { return !type.array.empty() && !isAddress(type); }
  // The library gives an address, and an array of them, the members of what they point to.
  static bool holdsAddresses(const SPIRType& type) {
    return type.pointer && type.storage == spv::StorageClassPhysicalStorageBuffer;
  }
  static bool isStruct(const SPIRType& type) {
    return type.array.empty() && !type.member_types.empty() && !holdsAddresses(type);
  }

  std::optional<NumberType> numberTypeOf(const SPIRType& type) const {
    using enum NumberType;
    static const std::map<SPIRType::BaseType, NumberType> types{
        {SPIRType::Float, float32}, {SPIRType::Half, float16},  {SPIRType::Double, float64},
        {SPIRType::Int, int32},     {SPIRType::Short, int16},   {SPIRType::SByte, int8},
        {SPIRType::UInt, uint32},   {SPIRType::UShort, uint16}, {SPIRType::UByte, uint8},
        {SPIRType::Int64, int64},   {SPIRType::UInt64, uint64}, {SPIRType::Boolean, uint32}};
    if (holdsAddresses(type)) return uint64;
    if (bfloats_.contains(type.self)) return bfloat16;
    if (type.basetype == SPIRType::UShort && type.parent_type != 0)
      return numberTypeOf(get_type(type.parent_type));
    const auto found = types.find(type.basetype);
    return found == types.end() ? std::nullopt : std::optional(found->second);
  }

  void specialize(const Constants& constants) {
    for (const auto& [id, constantId] : get_specialization_constants()) {
      if (const auto bits = constants.find(constantId)) get_constant(id).m.c[0].r[0].u64 = *bits;
    }
    // The library cannot evaluate gl_WorkGroupSize.x, which many shared arrays have in their
    // length.
    for (uint32_t id = 1; id < ir.ids.size(); ++id) {
      const auto* operation = maybe_get<spirv_cross::SPIRConstantOp>(id);
      if (!operation || operation->opcode != spv::OpCompositeExtract) continue;
      const auto* vector = maybe_get<spirv_cross::SPIRConstant>(operation->arguments[0]);
      if (!vector || operation->arguments[1] >= vector->vector_size()) continue;
      const uint32_t type = operation->basetype;
      const uint32_t side = componentOf(*vector, operation->arguments[1]);
      ir.ids[id].set_allow_type_rewrite();
      set<spirv_cross::SPIRConstant>(id, type, side, true);
    }
  }

  uint32_t componentOf(const spirv_cross::SPIRConstant& vector, uint32_t index) const {
    const uint32_t id = vector.specialization_constant_id(0, index);
    return id != 0 ? evaluate_constant_u32(id) : vector.scalar(0, index);
  }

  void describeGroup(Interface& interface) {
    std::array<spirv_cross::SpecializationConstant, 3> sides{};
    const auto& stated = get_entry_point().workgroup_size;
    // The WorkgroupSize built-in, where there is one, overrides the LocalSize mode.
    const uint32_t builtIn =
        get_work_group_size_specialization_constants(sides[0], sides[1], sides[2]);
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const uint32_t id = std::array{stated.id_x, stated.id_y, stated.id_z}[axis];
      interface.group[static_cast<int>(axis)] = static_cast<int>(
          builtIn != 0 ? componentOf(get_constant(builtIn), axis)
          : id != 0    ? evaluate_constant_u32(id)
                       : get_execution_mode_argument(spv::ExecutionModeLocalSize, axis));
      if (sides[axis].id != 0) interface.groupIds[axis] = sides[axis].constant_id;
    }
    constexpr std::array revealing{spv::BuiltInLocalInvocationId, spv::BuiltInLocalInvocationIndex,
                                   spv::BuiltInWorkgroupId, spv::BuiltInNumWorkgroups};
    const auto active = get_active_interface_variables();
    const auto isRead = [&](spv::BuiltIn each) {
      return std::ranges::any_of(active, [&](uint32_t id) {
        return has_decoration(id, spv::DecorationBuiltIn) &&
               get_decoration(id, spv::DecorationBuiltIn) == each;
      });
    };
    interface.ignoresGroups =
        std::ranges::none_of(revealing, isRead) && !has(spv::OpControlBarrier) &&
        std::ranges::count(get_declared_capabilities(), spv::CapabilityGroupNonUniform) == 0;
    ir.for_each_typed_id<spirv_cross::SPIRVariable>(
        [&](uint32_t, const spirv_cross::SPIRVariable& variable) {
          if (variable.storage == spv::StorageClassWorkgroup)
            interface.sharedBytes += sharedBytesOf(variable);
        });
  }

  uint64_t sharedBytesOf(const spirv_cross::SPIRVariable& variable) const {
    try {
      return packedBytesOf(get_variable_data_type(variable));
    } catch (const spirv_cross::CompilerError&) {
      // The library cannot evaluate every length, and the sum is only a lower bound.
      return 0;
    }
  }

  void describeConstants(Interface& interface) const {
    const auto names = instructionsOf(std::span(module_.code), spv::OpName);
    std::map<uint32_t, SpecializationConstant> byId;
    for (const auto& [id, constantId] : get_specialization_constants()) {
      const spirv_cross::SPIRConstant& constant = get_constant(id);
      const std::optional<NumberType> type = numberTypeOf(get_type(constant.constant_type));
      if (!type) continue;
      Numbers value(*type, 1);
      std::memcpy(value.bytes().data(), &constant.m.c[0].r[0], value.bytes().size());
      auto& merged = byId.try_emplace(constantId,
                                      SpecializationConstant{{}, constantId, *type, 0, value.at(0)})
                         .first->second;
      merged.largestDefault = std::max(merged.largestDefault, constant.scalar());
      // After `const uint b = a`, one id has both names, and the library keeps only the last.
      for (const auto name : names) {
        if (name.size() > 2 && name[1] == id && name[2] != 0)
          merged.names.emplace_back(textIn(name.subspan(2)));
      }
    }
    for (auto& [id, constant] : byId) {
      for (size_t axis = 0; axis < 3; ++axis) {
        if (interface.groupIds[axis] == id)
          constant.names.push_back(fmt::format("local_size_{}", "xyz"[axis]));
      }
      interface.constants.push_back(std::move(constant));
    }
  }

  void describeIdle(Interface& interface) {
    const auto active = get_active_interface_variables();
    ir.for_each_typed_id<spirv_cross::SPIRVariable>(
        [&](uint32_t id, const spirv_cross::SPIRVariable& variable) {
          const bool isPushed = variable.storage == spv::StorageClassPushConstant;
          if (active.contains(id) || !(isPushed || has_decoration(id, spv::DecorationBinding)))
            return;
          const SPIRType& type = get_type(variable.basetype);
          const Slot slot{get_decoration(id, spv::DecorationDescriptorSet),
                          get_decoration(id, spv::DecorationBinding)};
          if (!isPushed)
            interface.idleBindings.insert(
                interface.idleBindings.end(),
                {get_name(id), get_name(type.self), slot.number(), slot.pair()});
          const bool holdsValues = isPushed || (variable.storage == spv::StorageClassUniform &&
                                                has_decoration(type.self, spv::DecorationBlock));
          for (uint32_t i = 0; i < type.member_types.size(); ++i)
            (holdsValues ? interface.idleValues : interface.idleBindings)
                .push_back(get_member_name(type.self, i));
        });
  }

  void describeMatrices(Interface& interface) const {
    for (const auto type : instructionsOf(std::span(module_.code),
                                          static_cast<spv::Op>(newer::typeCooperativeMatrix))) {
      if (type.size() != 7 || std::ranges::max(type.subspan(1)) >= ir.ids.size())
        throw InputError("{}: the SPIR-V is damaged", module_.fileName);
      interface.matrices.push_back(
          {numberTypeOf(get_type(type[2])), evaluate_constant_u32(type[4]),
           evaluate_constant_u32(type[5]),
           static_cast<CooperativeMatrix::Use>(evaluate_constant_u32(type[6])),
           evaluate_constant_u32(type[3]) == spv::ScopeWorkgroup});
    }
  }

  // The length of its outermost dimension, or 0 if that is open.
  uint32_t lengthOf(const SPIRType& array) const {
    return array.array_size_literal.back() ? array.array.back()
                                           : evaluate_constant_u32(array.array.back());
  }

  // The library's size ends with the last member, which need not be the one that lies last.
  uint64_t bytesOf(const SPIRType& block) const {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < block.member_types.size(); ++i) {
      const SPIRType& member = get_type(block.member_types[i]);
      bytes = std::max<uint64_t>(
          bytes,
          type_struct_member_offset(block, i) +
              (isStruct(member) ? bytesOf(member) : get_declared_struct_member_size(block, i)));
    }
    return bytes;
  }

  uint64_t packedBytesOf(const SPIRType& type) const {
    if (isAddress(type)) return sizeof(uint64_t);
    if (isArray(type)) return lengthOf(type) * packedBytesOf(get_type(type.parent_type));
    uint64_t bytes =
        type.member_types.empty() ? std::max(type.width / 8, 1U) * type.vecsize * type.columns : 0;
    for (const uint32_t member : type.member_types) bytes += packedBytesOf(get_type(member));
    return bytes;
  }

  void collectTypes(const SPIRType& type, std::set<std::optional<NumberType>>& types) const {
    if (type.member_types.empty() || holdsAddresses(type))
      return void(types.insert(numberTypeOf(type)));
    for (const uint32_t member : type.member_types) collectTypes(get_type(member), types);
  }

  // A member of `owner`, or an element of one, that starts at `offset`.
  void addNumbers(const SPIRType& owner, uint32_t index, uint32_t typeId, uint32_t offset,
                  Uniform& uniform) const {
    const SPIRType& type = get_type(typeId);
    if (isAddress(type)) {
      std::set<std::optional<NumberType>> types;
      collectTypes(get_type(type.parent_type), types);
      uniform.isAddress = true;
      uniform.addressedType = types.size() == 1 ? *types.begin() : std::nullopt;
      return uniform.numbers.push_back({offset, NumberType::uint64});
    }
    if (isArray(type)) {
      for (uint32_t i = 0; i < lengthOf(type); ++i)
        addNumbers(owner, index, type.parent_type,
                   offset + i * get_decoration(typeId, spv::DecorationArrayStride), uniform);
      return;
    }
    for (uint32_t i = 0; i < type.member_types.size(); ++i)
      addNumbers(type, i, type.member_types[i], offset + type_struct_member_offset(type, i),
                 uniform);
    const std::optional<NumberType> number = numberTypeOf(type);
    if (!number) return;
    glm::uvec2 strides(type.columns > 1 ? type_struct_member_matrix_stride(owner, index) : 0,
                       type.width / 8);
    if (type.columns > 1 && has_member_decoration(owner.self, index, spv::DecorationRowMajor))
      std::swap(strides.x, strides.y);
    for (uint32_t i = 0; i < type.columns * type.vecsize; ++i)
      uniform.numbers.push_back(
          {offset + i / type.vecsize * strides.x + i % type.vecsize * strides.y, *number});
  }

  // Each member of a struct is a uniform of its own. `outer` stands for the struct.
  void addUniforms(const SPIRType& owner, uint32_t index, uint32_t start, Uniform outer,
                   std::vector<Uniform>& uniforms) const {
    const SPIRType& type = get_type(owner.member_types[index]);
    const uint32_t offset = start + type_struct_member_offset(owner, index);
    const std::string name = get_member_name(owner.self, index);
    outer.path.push_back(name.empty() ? fmt::format("offset {}", offset) : name);
    if (isStruct(type)) {
      if (name.empty()) outer.path.pop_back();
      for (uint32_t i = 0; i < type.member_types.size(); ++i)
        addUniforms(type, i, offset, outer, uniforms);
      return;
    }
    addNumbers(owner, index, owner.member_types[index], offset, uniforms.emplace_back(outer));
  }

  std::vector<Uniform> uniformsOf(const spirv_cross::Resource& block) const {
    const SPIRType& type = get_type(block.base_type_id);
    constexpr size_t largestBlock = 65536;
    if (bytesOf(type) > largestBlock)
      throw InputError("{}: the uniform block {} has over {} bytes, which is the limit",
                       module_.fileName, block.name, largestBlock);
    // A block that is loaded whole has no ranges.
    const auto ranges = get_active_buffer_ranges(block.id);
    std::vector<Uniform> uniforms;
    Uniform outer;
    if (!get_name(block.id).empty()) outer.path = {get_name(block.id)};
    for (uint32_t i = 0; i < type.member_types.size(); ++i) {
      outer.isUsed =
          ranges.empty() || std::ranges::count(ranges, i, &spirv_cross::BufferRange::index) > 0;
      addUniforms(type, i, 0, outer, uniforms);
    }
    return uniforms;
  }

  MixedTypes mixedTypesOf(const SPIRType& block, const Declaration& declared) const {
    constexpr uint64_t mostBytes = uint64_t{1} << 20U;
    if (declared.fixedBytes + declared.elementBytes > mostBytes) return {};
    // What lies between the members is compared as bits.
    std::vector<NumberType> words((declared.fixedBytes + declared.elementBytes) / 4,
                                  NumberType::uint32);
    Uniform all;
    for (uint32_t i = 0; i < block.member_types.size(); ++i) {
      const SPIRType& member = get_type(block.member_types[i]);
      const bool isOpen = !member.array.empty() && lengthOf(member) == 0;
      addNumbers(block, i, isOpen ? member.parent_type : block.member_types[i],
                 type_struct_member_offset(block, i), all);
    }
    for (const auto& [offset, type] : all.numbers) {
      if (offset / 4 >= words.size()) return {};
      words[offset / 4] = type;
    }
    const auto array = words.begin() + static_cast<std::ptrdiff_t>(declared.fixedBytes / 4);
    return {{words.begin(), array}, {array, words.end()}};
  }

  void describeBuffer(const spirv_cross::Resource& resource, Declaration& declared) const {
    const SPIRType& block = get_type(resource.base_type_id);
    declared.names.push_back(get_name(block.self));
    // A block without a variable puts its members' names in the shader's scope.
    for (uint32_t i = 0; i < block.member_types.size() && get_name(resource.id).empty(); ++i)
      declared.names.push_back(get_member_name(block.self, i));
    std::set<std::optional<NumberType>> types;
    collectTypes(block, types);
    declared.type = types.size() == 1 ? *types.begin() : std::nullopt;
    declared.fixedBytes = bytesOf(block);
    declared.elementBytes =
        get_declared_struct_size_runtime_array(block, 1) - get_declared_struct_size(block);
    const auto isWord = [](std::optional<NumberType> type) {
      return type && traitsOf(*type).bytes == 4;
    };
    if (!declared.type && types.contains(NumberType::float32) && std::ranges::all_of(types, isWord))
      declared.mixedTypes = mixedTypesOf(block, declared);
    if (declared.kind == Kind::uniformBuffer) declared.uniforms = uniformsOf(resource);
    const spirv_cross::Bitset flags = get_buffer_block_flags(resource.id);
    declared.reads = !flags.get(spv::DecorationNonReadable);
    declared.writes =
        declared.kind == Kind::storageBuffer && !flags.get(spv::DecorationNonWritable);
  }

  Declaration declarationOf(const spirv_cross::Resource& resource, Kind kind) const {
    const SPIRType& type = get_type(resource.type_id);
    Declaration declared{.slot = {get_decoration(resource.id, spv::DecorationDescriptorSet),
                                  get_decoration(resource.id, spv::DecorationBinding)},
                         .kind = kind,
                         .isArray = !type.array.empty(),
                         .count = type.array.empty() ? 1 : lengthOf(type),
                         .names = {get_name(resource.id)},
                         .variables = {resource.id}};
    if (type.array.size() > 1)
      throw InputError("{}: {} is an array of arrays of descriptors, which Vulkan does not have",
                       module_.fileName, resource.name);
    if (declared.isBuffer()) describeBuffer(resource, declared);
    if (declared.isImage()) {
      const auto& image = type.image;
      declared.type = numberTypeOf(get_type(image.type));
      if (!image.ms && image.dim <= spv::DimCube)
        declared.dimensions = std::array{1, 2, 3, 2}[image.dim];
      declared.hasLayers = image.arrayed;
      declared.isCube = image.dim == spv::DimCube;
      declared.reads = !has_decoration(resource.id, spv::DecorationNonReadable);
    }
    if (declared.isImage() && type.image.dim == spv::DimBuffer)
      declared.kind =
          kind == Kind::storageImage ? Kind::storageTexelBuffer : Kind::uniformTexelBuffer;
    if (declared.storesTexels())
      declared.writes = !has_decoration(resource.id, spv::DecorationNonWritable);
    if (declared.storesTexels() || declared.isTexelBuffer())
      declared.format = formatOfSpirv(type.image.format);
    std::erase(declared.names, "");
    return declared;
  }

  // Several storage blocks at one binding are views of one buffer.
  void include(const Declaration& declared, std::vector<Declaration>& all) const {
    const auto first = std::ranges::find(all, declared.slot, &Declaration::slot);
    if (first == all.end()) return all.push_back(declared);
    if (declared.kind != Kind::storageBuffer || first->kind != declared.kind)
      throw InputError("{}: {} at binding {} shares its binding with {}", module_.fileName,
                       declared.name(), declared.slot.number(), first->name());
    first->names.insert(first->names.end(), declared.names.begin(), declared.names.end());
    first->variables.push_back(declared.variables.front());
    first->reads = first->reads || declared.reads;
    first->writes = first->writes || declared.writes;
    first->count = std::max(first->count, declared.count);
    if (first->type != declared.type) first->type.reset();
  }

  const Module& module_;
  std::set<uint32_t> bfloats_;  // the ids of the types
};

}  // namespace

Interface reflect(const Module& module, const Constants& constants) {
  try {
    return Reflector(module, constants).describe();
  } catch (const spirv_cross::CompilerError& error) {
    throw InputError("{}: its interface cannot be read: {}", module.fileName, error.what());
  }
}

}  // namespace pyro::shader
