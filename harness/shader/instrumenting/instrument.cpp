#include "shader/instrument.hpp"

#include "shader/instrumenting/costs.hpp"
#include "shader/instrumenting/flow.hpp"
#include "shader/instrumenting/places.hpp"
#include "shader/instrumenting/sites.hpp"
#include "shader/validation.hpp"

namespace pyro::shader {
namespace {

// Set 0 always exists, so the log needs no further set.
Slot freeSlotIn(const Editor& editor) {
  std::set<uint32_t> taken;
  for (const Instruction& each : editor.head()) {
    const auto binding = editor.decoration({each.id}, spv::DecorationBinding);
    if (binding && editor.decoration({each.id}, spv::DecorationDescriptorSet).value_or(0) == 0)
      taken.insert(*binding);
  }
  Slot slot;
  while (taken.contains(slot.binding)) ++slot.binding;
  return slot;
}

Instruction entryPointOf(const Editor& editor, const std::string& name) {
  return *std::ranges::find_if(editor.head(), [&](const Instruction& each) {
    return each.is(spv::OpEntryPoint) && each.operands[0] == spv::ExecutionModelGLCompute &&
           each.textAt(2) == name;
  });
}

// These must stay at the start of their block, or do nothing.
bool mayLeadBlock(const Instruction& each, const Editor& editor) {
  return each.is(spv::OpLabel, spv::OpPhi, spv::OpVariable, spv::OpLine, spv::OpNoLine) ||
         (each.is(spv::OpExtInst) &&
          editor[each.operands[0]].textAt(0).starts_with("NonSemantic."));
}

class Instrumenter {
 public:
  Instrumenter(const Module& module, Purpose purpose)
      : editor_(module.code),
        places_(placesIn(editor_, module)),
        purpose_(purpose),
        result_{module, freeSlotIn(editor_)} {}

  Instrumented run() {
    bool isReached = false;
    while (next_ < editor_.body().size()) {
      site_.place = places_[next_];
      const Instruction& each = editor_.body()[next_++];
      if (each.is(spv::OpFunction)) {
        isReached = flow_.depths.contains(each.id);
        // A deeper call must end before its caller goes on.
        if (isReached) site_.order[0] = UINT32_MAX - flow_.depths.at(each.id);
      }
      if (each.is(spv::OpLabel)) {
        label_ = each.id;
        isBlockOpen_ = false;
      }
      if (isReached && flow_.ranks.contains(label_) && !mayLeadBlock(each, editor_) &&
          !each.is(spv::OpFunction, spv::OpFunctionParameter, spv::OpFunctionEnd)) {
        rewrite(each);
      } else {
        editor_.emit(each);
      }
    }
    log_.finish(entryPoint_);

    Module& module = result_.module;
    module.code = editor_.words();
    module.interface.declarations.push_back(
        {.slot = result_.logSlot, .kind = Kind::storageBuffer, .writes = true});
    std::ranges::sort(module.interface.declarations, {}, &Declaration::slot);
    validateRewritten(module.code);
    return std::move(result_);
  }

 private:
  // Unrolling would copy the logging, and some drivers then compile for minutes.
  void keepRolled(const Instruction& loop) {
    log_.countTurn();
    editor_.emit(spv::OpLoopMerge, 0,
                 {loop.operands[0], loop.operands[1], spv::LoopControlDontUnrollMask});
  }

  void rewrite(const Instruction& each) {
    if (each.is(spv::OpLoopMerge)) {
      // The branch after it may be conditional, and nothing can stand between the two.
      if ((!editor_.body()[next_].is(spv::OpBranch) || flow_.continueTargets.contains(label_)) &&
          !std::exchange(isBlockOpen_, true))
        openBlock();
      return keepRolled(each);
    }
    // A block that only jumps on needs no count. But the threads of a loop meet before each turn.
    const bool isEmpty = !isBlockOpen_ &&
                         each.is(spv::OpBranch, spv::OpReturn, spv::OpUnreachable) &&
                         !flow_.continueTargets.contains(label_);
    if (isEmpty) return editor_.emit(each);
    if (!std::exchange(isBlockOpen_, true)) openBlock();
    sites_.moveTo(site_);
    Work work = costs_.workOf(each);
    if (sites_.watch(each)) {
      work.instructions = 1;
      ++work.otherSlots;
    }
    editor_.emit(each);
    if (purpose_ == Purpose::faults) return;
    if (each.is(spv::OpFunctionCall)) sites_.mark(Site::Kind::resume);
    if (work.instructions == 0) return;
    Work& sum = result_.blocks[site_.block][site_.place];
    sum = {sum.instructions + work.instructions, sum.flops + work.flops,
           sum.floatSlots + work.floatSlots, sum.otherSlots + work.otherSlots};
  }

  void openBlock() {
    sites_.startBlock();
    if (purpose_ == Purpose::faults) return;
    site_.order[1] = flow_.ranks.at(label_);
    const auto twin = flow_.twins.find(label_);
    site_.block = blocks_[label_] = twin != flow_.twins.end()
                                        ? blocks_.at(twin->second)
                                        : static_cast<uint32_t>(result_.blocks.size());
    if (site_.block < result_.blocks.size()) return;
    result_.blocks.emplace_back();
    log_.countBlock(site_.block);
    sites_.moveTo(site_);
    sites_.mark(Site::Kind::block);
  }

  Editor editor_;
  std::vector<Place> places_;
  Purpose purpose_;
  Instrumented result_;
  Instruction entryPoint_ = entryPointOf(editor_, result_.module.entry);
  Flow flow_{editor_, entryPoint_.operands[1]};
  CostModel costs_{editor_};
  LogCode log_{editor_, result_.logSlot};
  SiteWriter sites_{editor_, log_, purpose_, result_};
  Site site_;  // It has the place, the block and the order of the instruction in hand.
  std::map<Id, uint32_t> blocks_;  // by label
  size_t next_ = 0;
  Id label_ = 0;
  bool isBlockOpen_ = false;
};

}  // namespace

Instrumented instrument(const Module& module, Purpose purpose) {
  return Instrumenter(module, purpose).run();
}

}  // namespace pyro::shader
