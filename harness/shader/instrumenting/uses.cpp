#include "shader/instrumenting/uses.hpp"

#include "shader/instrumenting/flow.hpp"
#include "shader/instrumenting/pointers.hpp"

namespace pyro::shader {
namespace {

// A literal that is taken for an id only makes a value seem to have more users.
std::span<const Id> inputsOf(const Instruction& each) {
  const std::span<const Id> words = each.operands;
  if (each.is(spv::OpLine, spv::OpSelectionMerge, spv::OpLoopMerge)) return {};
  if (each.is(spv::OpExtInst)) return words.subspan(2);
  if (each.is(spv::OpCompositeExtract, spv::OpLoad, spv::OpBranchConditional, spv::OpSwitch))
    return words.first(1);
  return each.is(spv::OpVectorShuffle, spv::OpCompositeInsert, spv::OpStore) ? words.first(2)
                                                                             : words;
}

bool isArithmetic(const Instruction& each) {
  return each.is(spv::OpExtInst) ||
         (each.opcode >= spv::OpConvertFToU && each.opcode <= spv::OpBitCount);
}

bool onlyGivesAResult(const Instruction& each) {
  return isArithmetic(each) ||
         (each.opcode >= spv::OpVectorExtractDynamic && each.opcode <= spv::OpImageRead) ||
         each.is(spv::OpImage, spv::OpPhi, spv::OpLoad, spv::OpAccessChain);
}

void keepCommon(std::optional<std::vector<Guard>>& common, const std::vector<Guard>& others) {
  if (!common) common = others;
  std::erase_if(*common, [&](const Guard& each) { return std::ranges::count(others, each) == 0; });
}

// The bits for one part of a vector, a struct or an array.
uint64_t bytesAt(const Editor& editor, Id type, std::span<const uint32_t> indices) {
  uint32_t offset = 0;
  for (const uint32_t index : indices) {
    const Words& parts = editor[type].operands;
    if (!editor[type].is(spv::OpTypeStruct)) {
      offset += index * bytesOfType(editor, parts[0]).value_or(0);
      type = parts[0];
      continue;
    }
    for (uint32_t i = 0; i < index; ++i) offset += bytesOfType(editor, parts[i]).value_or(0);
    type = parts[index];
  }
  uint64_t bits = 0;
  for (uint32_t i = offset; i < std::min(offset + bytesOfType(editor, type).value_or(0), 64U); ++i)
    bits |= uint64_t{1} << i;
  return bits;
}

}  // namespace

Uses::Uses(const Editor& editor) : editor_(editor) {
  const std::vector<Instruction>& body = editor.body();
  for (const Instruction& each : body) {
    sources_.emplace(each.id, &each);
    for (const Id input : inputsOf(each)) users_[input].push_back(&each);
  }
  // A value's users come after it. Those in a loop's next turn do not, and count as unguarded.
  for (size_t i = body.size(); i-- > 0;) {
    const Instruction* each = &body[i];
    if (!onlyGivesAResult(*each)) continue;
    std::optional<std::vector<Guard>> common;
    for (const Instruction* user : users_[each->id])
      keepCommon(common, guardsBefore(*user, each->id));
    if (common && !common->empty()) guards_[each->id] = *common;
  }
}

std::vector<Guard> Uses::guardsBefore(const Instruction& user, Id value) const {
  if (user.is(spv::OpBranchConditional, spv::OpSwitch)) return guardsOfBranch(user);
  std::vector<Guard> guards =
      guards_.contains(user.id) ? guards_.at(user.id) : std::vector<Guard>();
  const Words& words = user.operands;
  if (!user.is(spv::OpSelect, spv::OpLogicalAnd, spv::OpLogicalOr) || words[0] == value ||
      std::ranges::count(words, value) > 1)
    return guards;
  const Id condition = scalarBehind(words[0]);
  if (editor_.typeOf(condition).is(spv::OpTypeBool))
    guards.push_back({condition,
                      user.is(spv::OpSelect) ? words[1] == value : user.is(spv::OpLogicalAnd),
                      &user});
  return guards;
}

// A branch that only computes matters where the values that it chooses do.
std::vector<Guard> Uses::guardsOfBranch(const Instruction& branch) const {
  std::optional<std::vector<Guard>> common;
  std::set<Id> ahead;  // the blocks that some path from the branch has yet to reach
  for (const Instruction* each = &branch;
       each == &branch || !ahead.empty() || each->is(spv::OpPhi, spv::OpLine, spv::OpNoLine);
       ++each) {
    const std::vector<Id> targets = successorsIn(*each, editor_);
    if (each->is(spv::OpLoopMerge) || (targets.empty() && !onlyGivesAResult(*each) &&
                                       !each->is(spv::OpLine, spv::OpNoLine, spv::OpLabel)))
      return {};
    ahead.insert(targets.begin(), targets.end());
    ahead.erase(each->id);
    if (each->is(spv::OpPhi))
      keepCommon(common, guards_.contains(each->id) ? guards_.at(each->id) : std::vector<Guard>());
  }
  return common.value_or(std::vector<Guard>());
}

// An old module repeats its condition for each component of a vector.
Id Uses::scalarBehind(Id condition) const {
  const Instruction& source = editor_[condition];
  const bool isRepeated =
      source.is(spv::OpCompositeConstruct) &&
      std::ranges::count(source.operands, source.operands[0]) == std::ssize(source.operands);
  return isRepeated ? source.operands[0] : condition;
}

Uses::Guarded Uses::guardsOf(const Instruction& load) const {
  Guarded result{{}, &load};
  if (!guards_.contains(load.id)) return result;
  const auto endsStretch = [](const Instruction& each) {
    return each.is(spv::OpLabel, spv::OpControlBarrier, spv::OpMemoryBarrier, spv::OpFunctionCall);
  };
  for (const Guard& guard : guards_.at(load.id)) {
    const bool comesLater =
        sources_.contains(guard.condition) && sources_.at(guard.condition) > &load;
    if (comesLater && std::any_of(&load, guard.choice, endsStretch)) continue;
    if (comesLater) result.knownAt = std::max(result.knownAt, guard.choice);
    result.guards.push_back(guard);
  }
  return result;
}

uint64_t Uses::usedBytesOf(const Instruction& load) const {
  uint64_t bits = 0;
  if (!users_.contains(load.id)) return bits;
  for (const Instruction* user : users_.at(load.id)) {
    const std::span<const uint32_t> words = user->operands;
    if (user->is(spv::OpCompositeExtract)) bits |= bytesAt(editor_, load.type, words.subspan(1));
    for (size_t i = 2; user->is(spv::OpVectorShuffle) && words[0] == load.id && i < words.size();
         ++i) {
      if (words[i] < editor_.componentsOf(load.type))
        bits |= bytesAt(editor_, load.type, words.subspan(i, 1));
    }
    const bool writesOut = user->is(spv::OpImageWrite) ||
                           (user->is(spv::OpStore) &&
                            Pointer(editor_, words[0]).storage == spv::StorageClassStorageBuffer);
    if (writesOut || (isArithmetic(*user) && !user->is(spv::OpSelect)))
      bits |= bytesAt(editor_, load.type, {});
  }
  return bits;
}

}  // namespace pyro::shader
