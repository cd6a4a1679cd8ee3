#include "layer/reach.hpp"

#include <map>

#include "shader/instructions.hpp"
#include "shader/newer_spirv.hpp"

namespace pyro::layer {
namespace {

// The operands that can be a variable or a function.
std::span<const uint32_t> namedBy(std::span<const uint32_t> words) {
  const auto at = [&](size_t place, size_t count) {
    return place + count <= words.size() ? words.subspan(place, count) : words.first(0);
  };
  switch (words[0] & spv::OpCodeMask) {
    case spv::OpLoad:
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpPtrAccessChain:
    case spv::OpArrayLength:
    case spv::OpCopyObject:
    case spv::OpImageTexelPointer:
      return at(3, 1);
    case spv::OpStore:
    case spv::OpCopyMemory:
      return at(1, 2);
    case spv::OpFunctionCall:
    case spv::OpSelect:
    case spv::OpPhi:
      return at(3, words.size() - std::min<size_t>(words.size(), 3));
    default:
      return {};
  }
}

}  // namespace

Reach reachOf(std::span<const uint32_t> module, std::string_view entry) {
  Reach reach;
  std::map<uint32_t, uint32_t> sets;
  std::map<uint32_t, uint32_t> bindings;
  std::map<uint32_t, std::set<uint32_t>> namedInFunction;
  std::vector<uint32_t> open;
  uint32_t function = 0;
  for (const std::span<const uint32_t> words : shader::instructionsOf(module)) {
    const uint32_t opcode = words[0] & spv::OpCodeMask;
    if (opcode == spv::OpMemoryModel)
      reach.takesAddresses = words[1] == spv::AddressingModelPhysicalStorageBuffer64;
    if (opcode == spv::OpEntryPoint && words[1] == spv::ExecutionModelGLCompute &&
        shader::textIn(words.subspan(3)) == entry)
      open.push_back(words[2]);
    if (opcode == spv::OpDecorate && words[2] == spv::DecorationDescriptorSet)
      sets[words[1]] = words[3];
    if (opcode == spv::OpDecorate && words[2] == spv::DecorationBinding)
      bindings[words[1]] = words[3];
    if (opcode == spv::OpFunction) function = words[2];
    for (const uint32_t id : namedBy(words)) namedInFunction[function].insert(id);
    if (const uint32_t id = shader::newer::callbackOf(words)) namedInFunction[function].insert(id);
  }
  while (!open.empty()) {
    const uint32_t id = open.back();
    open.pop_back();
    if (bindings.contains(id)) reach.slots.emplace(sets[id], bindings[id]);
    if (const auto called = namedInFunction.extract(id))
      open.insert(open.end(), called.mapped().begin(), called.mapped().end());
  }
  return reach;
}

}  // namespace pyro::layer
