#include "shader/instrumenting/guards.hpp"

#include <set>

namespace pyro::shader {
namespace {

class GuardFinder {
 public:
  explicit GuardFinder(const Editor& editor) : editor_(editor) {
    for (const Instruction& each : editor.body()) {
      positions_.emplace(each.id, &each);
      for (const Id input : std::set<Id>(inputsOf(each).begin(), inputsOf(each).end()))
        ++users_[input];
    }
    for (const Instruction& each : editor.body()) {
      const Words& words = each.operands;
      if (each.is(spv::OpSelect)) {
        guard(words[1], {scalarBehind(words[0]), true});
        guard(words[2], {scalarBehind(words[0]), false});
      } else if (each.is(spv::OpLogicalAnd, spv::OpLogicalOr)) {
        guard(words[1], {words[0], each.is(spv::OpLogicalAnd)});
      }
    }
  }

  std::multimap<Id, Guard> guards;

 private:
  // A literal that is taken for an id only makes a value seem to have more users.
  static std::span<const Id> inputsOf(const Instruction& each) {
    const std::span<const Id> words = each.operands;
    if (each.is(spv::OpLine)) return {};
    if (each.is(spv::OpExtInst)) return words.subspan(2);
    return each.is(spv::OpCompositeExtract) ? words.first(1)
           : each.is(spv::OpVectorShuffle)  ? words.first(2)
                                            : words;
  }

  // An old module repeats its condition for each component of a vector.
  Id scalarBehind(Id condition) const {
    const Instruction& source = editor_[condition];
    const bool isRepeated =
        source.is(spv::OpCompositeConstruct) &&
        std::ranges::count(source.operands, source.operands[0]) == std::ssize(source.operands);
    return isRepeated ? source.operands[0] : condition;
  }

  void guard(Id value, Guard found) {
    if (!editor_.typeOf(found.condition).is(spv::OpTypeBool)) return;
    for (std::vector<Id> open{value}; !open.empty();) {
      const Id id = open.back();
      open.pop_back();
      const bool comesLater =
          positions_.contains(id) &&
          (!positions_.contains(found.condition) || positions_[found.condition] < positions_[id]);
      if (users_[id] != 1 || !comesLater) continue;
      const Instruction& source = editor_[id];
      if (source.is(spv::OpLoad, spv::OpImageRead, spv::OpImageFetch)) {
        guards.emplace(id, found);
      } else if (source.is(spv::OpExtInst, spv::OpCompositeExtract, spv::OpCompositeConstruct,
                           spv::OpVectorShuffle) ||
                 (source.opcode >= spv::OpConvertFToU && source.opcode <= spv::OpBitCount)) {
        const std::set<Id> inputs(inputsOf(source).begin(), inputsOf(source).end());
        open.insert(open.end(), inputs.begin(), inputs.end());
      }
    }
  }

  const Editor& editor_;
  std::map<Id, const Instruction*> positions_;
  std::map<Id, int> users_;
};

}  // namespace

std::multimap<Id, Guard> guardsIn(const Editor& editor) {
  return GuardFinder(editor).guards;
}

}  // namespace pyro::shader
