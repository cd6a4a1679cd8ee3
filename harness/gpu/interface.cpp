#include "gpu/interface.hpp"

#include <glm/vec2.hpp>
#include <set>
#include <spirv_cross/spirv_cross.hpp>

#include "base/error.hpp"

namespace pyro::gpu {
namespace {

using spirv_cross::SPIRType;

std::optional<NumberType> numberTypeOf(const SPIRType& type) {
  using enum NumberType;
  static const std::map<SPIRType::BaseType, NumberType> types{
      {SPIRType::Float, float32}, {SPIRType::Half, float16},  {SPIRType::Double, float64},
      {SPIRType::Int, int32},     {SPIRType::Short, int16},   {SPIRType::SByte, int8},
      {SPIRType::UInt, uint32},   {SPIRType::UShort, uint16}, {SPIRType::UByte, uint8},
      {SPIRType::Boolean, uint32}};
  const auto found = types.find(type.basetype);
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

// The library keeps the lengths of arrays and the shared variables to its subclasses.
class Reflector : spirv_cross::Compiler {
 public:
  explicit Reflector(const Shader& shader) : Compiler(shader.code), shader_(shader) {
    set_entry_point(shader.entry, spv::ExecutionModelGLCompute);
    foldSidesOfTheGroup();
  }

  Interface describe() {
    Interface interface;
    const auto used = get_shader_resources(get_active_interface_variables());
    for (const auto* list :
         {&used.uniform_buffers, &used.storage_buffers, &used.sampled_images, &used.storage_images,
          &used.separate_images, &used.separate_samplers}) {
      for (const spirv_cross::Resource& resource : *list) addSlot(resource, interface.slots);
    }
    std::ranges::sort(interface.slots, {}, &Slot::binding);
    for (const spirv_cross::Resource& block : used.push_constant_buffers)
      interface.pushed = uniformsOf(block);
    interface.constants = constants();
    ir.for_each_typed_id<spirv_cross::SPIRVariable>(
        [&](uint32_t, const spirv_cross::SPIRVariable& variable) {
          if (variable.storage == spv::StorageClassWorkgroup)
            interface.sharedBytes += packedBytesOf(get_variable_data_type(variable));
        });
    interface.capabilities.assign(get_declared_capabilities().begin(),
                                  get_declared_capabilities().end());
    return interface;
  }

 private:
  // The library cannot evaluate gl_WorkGroupSize.x, which many shared arrays have in their length.
  void foldSidesOfTheGroup() {
    for (uint32_t id = 1; id < ir.ids.size(); ++id) {
      const auto* operation = maybe_get<spirv_cross::SPIRConstantOp>(id);
      if (!operation || operation->opcode != spv::OpCompositeExtract) continue;
      const auto* vector = maybe_get<spirv_cross::SPIRConstant>(operation->arguments[0]);
      if (!vector || operation->arguments[1] >= vector->vector_size()) continue;
      const uint32_t type = operation->basetype;
      const uint32_t side = vector->scalar(0, operation->arguments[1]);
      ir.ids[id].set_allow_type_rewrite();
      set<spirv_cross::SPIRConstant>(id, type, side, true);
    }
  }

  // Of its outermost dimension; 0 if that is open.
  uint32_t lengthOf(const SPIRType& array) const {
    return array.array_size_literal.back() ? array.array.back()
                                           : evaluate_constant_u32(array.array.back());
  }

  uint64_t packedBytesOf(const SPIRType& type) const {
    if (!type.array.empty()) return lengthOf(type) * packedBytesOf(get_type(type.parent_type));
    uint64_t bytes =
        type.member_types.empty() ? std::max(type.width / 8, 1U) * type.vecsize * type.columns : 0;
    for (const uint32_t member : type.member_types) bytes += packedBytesOf(get_type(member));
    return bytes;
  }

  void collectTypes(const SPIRType& type, std::set<std::optional<NumberType>>& types) const {
    if (type.member_types.empty()) types.insert(numberTypeOf(type));
    for (const uint32_t member : type.member_types) collectTypes(get_type(member), types);
  }

  // A member of `owner`, or an element of one, that starts at `offset`.
  void addNumbers(const SPIRType& owner, uint32_t index, uint32_t typeId, uint32_t offset,
                  Uniform& uniform) const {
    const SPIRType& type = get_type(typeId);
    if (!type.array.empty()) {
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

  // The members of a struct count as the block's own.
  void addUniforms(const SPIRType& owner, uint32_t index, uint32_t start, bool isUsed,
                   std::vector<Uniform>& uniforms) const {
    const SPIRType& type = get_type(owner.member_types[index]);
    const uint32_t offset = start + type_struct_member_offset(owner, index);
    if (type.array.empty() && !type.member_types.empty()) {
      for (uint32_t i = 0; i < type.member_types.size(); ++i)
        addUniforms(type, i, offset, isUsed, uniforms);
      return;
    }
    const std::string name = get_member_name(owner.self, index);
    uniforms.push_back({name.empty() ? fmt::format("offset {}", offset) : name, isUsed});
    addNumbers(owner, index, owner.member_types[index], offset, uniforms.back());
  }

  std::vector<Uniform> uniformsOf(const spirv_cross::Resource& block) const {
    const SPIRType& type = get_type(block.base_type_id);
    constexpr size_t largestBlock = 65536;
    if (get_declared_struct_size(type) > largestBlock)
      throw InputError("{}: the uniform block {} has over {} bytes, which is the limit",
                       shader_.fileName, block.name, largestBlock);
    // A block that is loaded whole has no ranges.
    const auto ranges = get_active_buffer_ranges(block.id);
    std::vector<Uniform> uniforms;
    for (uint32_t i = 0; i < type.member_types.size(); ++i)
      addUniforms(
          type, i, 0,
          ranges.empty() || std::ranges::count(ranges, i, &spirv_cross::BufferRange::index) > 0,
          uniforms);
    return uniforms;
  }

  MixedTypes mixedTypesOf(const SPIRType& block, const Slot& slot) const {
    constexpr uint64_t mostBytes = uint64_t{1} << 20U;
    if (slot.fixedBytes + slot.elementBytes > mostBytes) return {};
    // What lies between the members is compared as bits.
    std::vector<NumberType> words((slot.fixedBytes + slot.elementBytes) / 4, NumberType::uint32);
    Uniform all;
    for (uint32_t i = 0; i < block.member_types.size(); ++i) {
      const SPIRType& member = get_type(block.member_types[i]);
      const bool isOpen = !member.array.empty() && lengthOf(member) == 0;
      addNumbers(block, i, isOpen ? member.parent_type : block.member_types[i],
                 type_struct_member_offset(block, i), all);
    }
    for (const auto& [offset, type] : all.numbers) words.at(offset / 4) = type;
    const auto array = words.begin() + static_cast<std::ptrdiff_t>(slot.fixedBytes / 4);
    return {{words.begin(), array}, {array, words.end()}};
  }

  void describeBuffer(const spirv_cross::Resource& resource, Slot& slot) const {
    const SPIRType& block = get_type(resource.base_type_id);
    slot.names.push_back(get_name(block.self));
    // A block without a variable puts its members' names in the shader's scope.
    for (uint32_t i = 0; i < block.member_types.size() && get_name(resource.id).empty(); ++i)
      slot.names.push_back(get_member_name(block.self, i));
    std::set<std::optional<NumberType>> types;
    collectTypes(block, types);
    slot.type = types.size() == 1 ? *types.begin() : std::nullopt;
    slot.fixedBytes = get_declared_struct_size(block);
    slot.elementBytes = get_declared_struct_size_runtime_array(block, 1) - slot.fixedBytes;
    const auto isWord = [](std::optional<NumberType> type) {
      return type && traitsOf(*type).bytes == 4;
    };
    if (!slot.type && types.contains(NumberType::float32) && std::ranges::all_of(types, isWord))
      slot.mixedTypes = mixedTypesOf(block, slot);
    if (slot.kind == BindingKind::uniformBuffer) slot.uniforms = uniformsOf(resource);
    slot.reads = !get_buffer_block_flags(resource.id).get(spv::DecorationNonReadable);
  }

  void addSlot(const spirv_cross::Resource& resource, std::vector<Slot>& slots) const {
    const uint32_t binding = get_decoration(resource.id, spv::DecorationBinding);
    const Declaration& declared = shader_.bindings.at(binding);
    Slot slot{.binding = binding,
              .kind = declared.kind,
              .names = {get_name(resource.id)},
              .variables = {resource.id},
              .writes = declared.writable,
              .format = declared.format};
    if (slot.isBuffer()) describeBuffer(resource, slot);
    if (declared.isImage()) {
      const auto& image = get_type(resource.type_id).image;
      slot.type = numberTypeOf(get_type(image.type));
      slot.dimensions = image.arrayed || image.ms ? 0
                        : image.dim == spv::Dim2D ? 2
                        : image.dim == spv::Dim3D ? 3
                                                  : 0;
      slot.reads = !has_decoration(resource.id, spv::DecorationNonReadable);
    }
    std::erase(slot.names, "");
    slot.names.push_back(std::to_string(binding));
    const auto view = std::ranges::find(slots, binding, &Slot::binding);
    if (view == slots.end()) return slots.push_back(slot);
    // Several blocks are views of one buffer.
    view->names.insert(view->names.end() - 1, slot.names.begin(), slot.names.end() - 1);
    view->variables.push_back(resource.id);
    view->reads = view->reads || slot.reads;
    if (view->type != slot.type) view->type.reset();
  }

  std::vector<SpecializationConstant> constants() const {
    std::array<spirv_cross::SpecializationConstant, 3> sides{};
    get_work_group_size_specialization_constants(sides[0], sides[1], sides[2]);
    std::vector<SpecializationConstant> all;
    for (const auto& [id, number] : get_specialization_constants()) {
      const std::optional<NumberType> type = numberTypeOf(get_type(get_constant(id).constant_type));
      if (!type) continue;
      std::vector<std::string> names{get_name(id)};
      for (size_t axis = 0; axis < sides.size(); ++axis) {
        if (sides[axis].id == id) names.push_back(fmt::format("local_size_{}", "xyz"[axis]));
      }
      std::erase(names, "");
      names.push_back(std::to_string(number));
      all.push_back({names, id, *type});
    }
    return all;
  }

  const Shader& shader_;
};

}  // namespace

Interface interfaceOf(const Shader& shader) {
  try {
    return Reflector(shader).describe();
  } catch (const spirv_cross::CompilerError& error) {
    throw InputError("{}: its interface cannot be read: {}", shader.fileName, error.what());
  }
}

}  // namespace pyro::gpu
