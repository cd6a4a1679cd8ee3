#include "shader/accesses.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>
#include <utility>

#include "shader/instructions.hpp"
#include "shader/newer_spirv.hpp"

namespace pyro::shader {
namespace {

// An instruction within a function.
struct Operation {
  spv::Op opcode;
  uint32_t result;  // 0 if it has none
  std::span<const uint32_t> ids;
};

// Literal numbers are left out, since they could be taken for ids.
std::span<const uint32_t> idsAmong(std::span<const uint32_t> operands, spv::Op opcode) {
  const auto first = [&](size_t count) { return operands.first(std::min(count, operands.size())); };
  switch (opcode) {
    case spv::OpLine:
    case spv::OpFunction:
    case spv::OpVariable:
    case spv::OpSelectionMerge:
    case spv::OpLoopMerge:
      return {};
    case spv::OpSwitch:
    case spv::OpBranchConditional:
    case spv::OpLoad:
    case spv::OpArrayLength:
    case spv::OpCompositeExtract:
      return first(1);
    case spv::OpStore:
    case spv::OpCompositeInsert:
    case spv::OpVectorShuffle:
    case spv::OpImageRead:
    case spv::OpImageFetch:
    case spv::OpImageSampleExplicitLod:
      return first(2);
    case spv::OpImageWrite:
      return first(3);
    case spv::OpExtInst:
      return operands.subspan(first(2).size());
    default:
      return operands;
  }
}

// A cooperative matrix is loaded and stored with the same first operands as any other value.
spv::Op plainOpcodeOf(uint32_t firstWord) {
  const uint32_t opcode = firstWord & spv::OpCodeMask;
  if (opcode == newer::cooperativeMatrixLoad || opcode == newer::cooperativeMatrixLoadTensor ||
      opcode == spv::OpCooperativeMatrixLoadNV)
    return spv::OpLoad;
  if (opcode == newer::cooperativeMatrixStore || opcode == newer::cooperativeMatrixStoreTensor ||
      opcode == spv::OpCooperativeMatrixStoreNV)
    return spv::OpStore;
  return static_cast<spv::Op>(opcode);
}

bool isAccessChain(const Operation& operation) {
  return operation.opcode == spv::OpAccessChain || operation.opcode == spv::OpInBoundsAccessChain;
}

class AccessFinder {
 public:
  explicit AccessFinder(const Words& module) {
    bool isInFunction = false;
    for (const std::span<const uint32_t> words : instructionsOf(std::span(module))) {
      const spv::Op opcode = plainOpcodeOf(words[0]);
      bool hasResult = false;
      bool hasType = false;
      spv::HasResultAndType(opcode, &hasResult, &hasType);
      const size_t head = std::min(words.size(), size_t{1} + hasResult + hasType);
      const uint32_t result = hasResult ? words[head - 1] : 0;
      isInFunction = isInFunction || opcode == spv::OpFunction;
      if (!isInFunction) {
        globals_.insert(result);
        if (opcode == spv::OpVariable && (words[head] == spv::StorageClassPushConstant ||
                                          words[head] == spv::StorageClassUniform))
          uniforms_.insert(result);
      } else if (const auto ids = idsAmong(words.subspan(head), opcode); !ids.empty()) {
        operations_.push_back({opcode, result, ids});
        if (isAccessChain(operations_.back())) noteChain(operations_.back());
        if (opcode == spv::OpLoad && globals_.contains(ids[0]) &&
            uniforms_.contains(variableOf(ids[0])))
          globals_.insert(result);
      }
    }
  }

  Access accessOf(const Declaration& declared) const {
    Access access;
    std::set<uint32_t> handles(declared.variables.begin(), declared.variables.end());
    const auto isHandle = [&](uint32_t id) { return handles.contains(id); };
    std::vector<const Operation*> stores;
    for (const Operation& each : operations_) {
      if (std::ranges::none_of(each.ids, isHandle)) continue;
      const spv::Op opcode = each.opcode;
      if (isAccessChain(each) || (opcode == spv::OpLoad && !declared.isBuffer())) {
        handles.insert(each.result);
      } else if (opcode == spv::OpStore || opcode == spv::OpImageWrite) {
        access.writes = true;
        stores.push_back(&each);
      } else if (opcode == spv::OpLoad || opcode == spv::OpImageRead) {
        access.reads = true;
      } else if (opcode != spv::OpArrayLength && opcode != spv::OpImageQuerySize) {
        access.reads = true;
        access.writes = access.writes || declared.writes;
      }
    }
    access.appends = declared.isBuffer() && append(stores);
    return access;
  }

 private:
  void noteChain(const Operation& chain) {
    const uint32_t base = chain.ids.front();
    variables_[chain.result] = variableOf(base);
    if (std::ranges::all_of(chain.ids, [&](uint32_t id) { return globals_.contains(id); }))
      globals_.insert(chain.result);
  }

  uint32_t variableOf(uint32_t pointer) const {
    const auto found = variables_.find(pointer);
    return found == variables_.end() ? pointer : found->second;
  }

  // The ids whose values depend on what an atomic counter has handed out. A counter that is chosen
  // at run time, as in a counting sort, puts items in an order that matters, and is left out.
  std::unordered_set<uint32_t> countedIds() const {
    std::unordered_set<uint32_t> counted;
    const auto isCounted = [&](uint32_t id) { return counted.contains(id); };
    // Once a branch depends on a count, so may each value that is chosen after the counting.
    bool steers = false;
    for (size_t known = SIZE_MAX;
         std::exchange(known, counted.size() + steers) != counted.size() + steers;) {
      bool hasCounted = false;
      for (const Operation& each : operations_) {
        const bool counts =
            (each.opcode == spv::OpAtomicIAdd || each.opcode == spv::OpAtomicIIncrement) &&
            globals_.contains(each.ids.front());
        hasCounted = hasCounted || counts;
        const bool follows = counts || std::ranges::any_of(each.ids, isCounted) ||
                             (each.opcode == spv::OpPhi && steers && hasCounted);
        if (each.opcode == spv::OpBranchConditional || each.opcode == spv::OpSwitch) {
          steers = steers || follows;
        } else if (each.opcode == spv::OpStore && isCounted(each.ids.back())) {
          counted.insert(variableOf(each.ids.front()));
        } else if (each.result != 0 && follows) {
          counted.insert(each.result);
        }
      }
    }
    return counted;
  }

  // A queue of tiles also takes places from a counter, but there the place decides the value.
  bool append(std::vector<const Operation*> stores) const {
    if (stores.empty()) return false;
    const std::unordered_set<uint32_t> counted = countedIds();
    std::erase_if(stores, [&](const Operation* each) { return !counted.contains(each->ids[0]); });
    return !stores.empty() && std::ranges::none_of(stores, [&](const Operation* each) {
      return counted.contains(each->ids.back());
    });
  }

  std::vector<Operation> operations_;
  // The ids that are the same in every thread: constants, variables, fixed places in those, and
  // uniforms.
  std::unordered_set<uint32_t> globals_;
  std::unordered_set<uint32_t> uniforms_;   // the variables that hold those
  std::map<uint32_t, uint32_t> variables_;  // by the pointers into them
};

}  // namespace

Access accessOf(const Module& module, const Declaration& declared) {
  return AccessFinder(module.code).accessOf(declared);
}

bool followsStoredAddresses(const Module& module) {
  const auto pointers = instructionsOf(std::span(module.code), spv::OpTypePointer);
  std::set<uint32_t> references;
  for (const auto each : pointers) {
    if (each[2] == spv::StorageClassPhysicalStorageBuffer) references.insert(each[1]);
  }
  return std::ranges::any_of(pointers, [&](const auto& each) {
    return references.contains(each[3]) &&
           (each[2] == spv::StorageClassUniform || each[2] == spv::StorageClassStorageBuffer ||
            each[2] == spv::StorageClassPhysicalStorageBuffer);
  });
}

}  // namespace pyro::shader
