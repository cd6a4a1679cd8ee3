#include "shader/instrumenting/log_code.hpp"

namespace pyro::shader {
namespace {

constexpr uint32_t version13 = 0x010300;
constexpr uint32_t version14 = 0x010400;

// The variables that an OpEntryPoint lists come after its name.
size_t endOfName(const Instruction& entryPoint) {
  return 2 + entryPoint.textAt(2).size() / 4 + 1;
}

}  // namespace

LogCode::LogCode(Editor& editor, Slot slot)
    : editor_(editor),
      storage_(editor.version() >= version13 ? spv::StorageClassStorageBuffer
                                             : spv::StorageClassUniform),
      words_(declareView(slot, 1)),
      events_(declareView(slot, 4)) {}

Id LogCode::newPrivate() {
  const Id type = editor_.pointerType(spv::StorageClassPrivate, editor_.wordType());
  return globals_.emplace_back(
      editor_.declareNew(spv::OpVariable, type, {spv::StorageClassPrivate, editor_.constant(0)}));
}

Id LogCode::declareView(Slot slot, uint32_t wordsOfAnElement) {
  const Id array =
      editor_.declareNew(spv::OpTypeRuntimeArray, 0, {editor_.wordsType(wordsOfAnElement)});
  const Id block = editor_.declareNew(spv::OpTypeStruct, 0, {array});
  const Id variable =
      editor_.declareNew(spv::OpVariable, editor_.pointerType(storage_, block), {storage_});
  editor_.decorate(spv::OpDecorate, {array, spv::DecorationArrayStride, 4 * wordsOfAnElement});
  editor_.decorate(spv::OpMemberDecorate, {block, 0, spv::DecorationOffset, 0});
  editor_.decorate(spv::OpDecorate,
                   {block, storage_ == spv::StorageClassUniform ? spv::DecorationBufferBlock
                                                                : spv::DecorationBlock});
  editor_.decorate(spv::OpDecorate, {variable, spv::DecorationDescriptorSet, slot.set});
  editor_.decorate(spv::OpDecorate, {variable, spv::DecorationBinding, slot.binding});
  return globals_.emplace_back(variable);
}

Id LogCode::pointerInto(Id view, Id type, Id index) {
  return editor_.emit(spv::OpAccessChain, editor_.pointerType(storage_, type),
                      {view, editor_.constant(0), index});
}

Id LogCode::readWord(Id index) {
  return load(pointerInto(words_, editor_.wordType(), index));
}

void LogCode::changeWord(spv::Op atomic, Id index, Id value) {
  // Under Vulkan's memory model, the scope of the device needs a feature of its own.
  const auto model = editor_.find(spv::OpMemoryModel);
  const spv::Scope scope =
      model->operands[1] == spv::MemoryModelVulkan ? spv::ScopeQueueFamily : spv::ScopeDevice;
  editor_.emit(atomic, editor_.wordType(),
               {pointerInto(words_, editor_.wordType(), index), editor_.constant(scope),
                editor_.constant(0), value});
}

void LogCode::writeEvent(Id index, const Words& words) {
  const Id type = editor_.wordsType(4);
  store(pointerInto(events_, type, index), editor_.emit(spv::OpCompositeConstruct, type, words));
}

void LogCode::countBlock(uint32_t block) {
  editor_.emit(spv::OpFunctionCall, editor_.declare(spv::OpTypeVoid, 0, {}),
               {countFunction_, editor_.constant(1 + block)});
}

void LogCode::logEvent(uint32_t site, Id where, Id detail) {
  editor_.emit(spv::OpFunctionCall, editor_.declare(spv::OpTypeVoid, 0, {}),
               {eventFunction_, editor_.constant(site), where, detail});
}

void LogCode::flagIf(Id isOutOfBounds, uint32_t site) {
  Id& flags = flags_[site / 32];
  if (flags == 0) flags = newPrivate();
  const Id bit =
      editor_.select(isOutOfBounds, editor_.constant(1U << site % 32), editor_.constant(0));
  store(flags, editor_.combine(spv::OpBitwiseOr, load(flags), bit));
}

void LogCode::passBarrier(bool isOfGroup) {
  const Id counter = isOfGroup ? epoch_ : subgroupEpoch_;
  store(counter, editor_.plus(load(counter), editor_.constant(isOfGroup ? 1 : 1U << 16U)));
  if (isOfGroup) store(subgroupEpoch_, editor_.constant(0));
}

// An entry point may have each built-in only once.
Id LogCode::loadBuiltIn(spv::BuiltIn builtIn, uint32_t components) {
  const auto known = std::ranges::find_if(interface_, [&](Id id) {
    return editor_.decoration({id}, spv::DecorationBuiltIn) == builtIn;
  });
  Id variable = known == interface_.end() ? 0 : *known;
  if (variable == 0) {
    variable = editor_.declareNew(
        spv::OpVariable, editor_.pointerType(spv::StorageClassInput, editor_.wordsType(components)),
        {spv::StorageClassInput});
    editor_.decorate(spv::OpDecorate,
                     {interface_.emplace_back(variable), spv::DecorationBuiltIn, builtIn});
  }
  return editor_.emit(spv::OpLoad, editor_.typeOf(variable).operands[1], {variable});
}

void LogCode::emitFunction(Id function, size_t parameters,
                           const std::function<void(const Words& parameters)>& body) {
  Words signature(1 + parameters, editor_.wordType());
  signature[0] = editor_.declare(spv::OpTypeVoid, 0, {});
  editor_.emit(
      {spv::OpFunction,
       signature[0],
       function,
       {spv::FunctionControlMaskNone, editor_.declare(spv::OpTypeFunction, 0, signature)}});
  Words ids(parameters);
  for (Id& id : ids) id = editor_.emit(spv::OpFunctionParameter, editor_.wordType(), {});
  editor_.emit({spv::OpLabel, 0, editor_.newId()});
  body(ids);
  editor_.emit(spv::OpReturn, 0, {});
  editor_.emit(spv::OpFunctionEnd, 0, {});
}

void LogCode::emitStart() {
  Editor& code = editor_;
  const auto header = [&](log::Word word) { return readWord(code.constant(word)); };
  const Id position = loadBuiltIn(spv::BuiltInWorkgroupId, 3);
  const auto along = [&](uint32_t axis) { return code.asWord(code.componentOf(position, axis)); };
  const Id row = code.plus(along(1), code.times(along(2), header(log::groupsY)));
  const Id group = code.plus(along(0), code.times(row, header(log::groupsX)));
  const Id stratum = code.times(code.combine(spv::OpUDiv, group, header(log::stride)),
                                code.constant(log::stratumWords));
  const Id stratumAt = code.plus(stratum, header(log::strataAt));
  const auto ofStratum = [&](log::Stratum word) {
    return readWord(code.plus(stratumAt, code.constant(word)));
  };
  const Id isCounted = code.compare(spv::OpIEqual, group, ofStratum(log::group));
  store(countersAt_, code.select(isCounted, ofStratum(log::countersAt), code.constant(0)));
  const Id ofGroup = code.select(isCounted, ofStratum(log::eventsAt), code.constant(0));
  const Id thread = code.asWord(loadBuiltIn(spv::BuiltInLocalInvocationIndex, 1));
  store(eventsAt_,
        code.select(isSet(ofGroup), code.plus(ofGroup, code.times(thread, header(log::capacity))),
                    code.constant(0)));
  store(head_, header(log::head));
  store(ringMask_, header(log::ringMask));
}

void LogCode::emitEnd() {
  const Id count = load(eventCount_);
  const Id countersAt = load(countersAt_);
  const Id eventsAt = load(eventsAt_);
  editor_.emitIf(isSet(countersAt), [&] {
    changeWord(spv::OpAtomicUMax, countersAt, count);
    changeWord(spv::OpAtomicUMax, editor_.constant(log::mostTurns), load(turns_));
  });
  editor_.emitIf(isSet(eventsAt), [&] { writeEvent(eventsAt, Words(4, count)); });
  for (const auto& each : flags_) {
    const Id bits = load(each.second);
    editor_.emitIf(isSet(bits), [&] {
      changeWord(spv::OpAtomicOr, editor_.constant(log::flags + each.first), bits);
    });
  }
}

void LogCode::finish(const Instruction& entryPoint) {
  Editor& code = editor_;
  emitFunction(countFunction_, 1, [&](const Words& block) {
    const Id countersAt = load(countersAt_);
    code.emitIf(isSet(countersAt), [&] {
      changeWord(spv::OpAtomicIAdd, code.plus(countersAt, block[0]), code.constant(1));
    });
  });
  emitFunction(eventFunction_, 3, [&](const Words& event) {
    const Id count = load(eventCount_);
    store(eventCount_, code.plus(count, code.constant(1)));
    const Id eventsAt = load(eventsAt_);
    code.emitIf(isSet(eventsAt), [&] {
      const Id head = load(head_);
      const Id inRing =
          code.combine(spv::OpBitwiseAnd, code.combine(spv::OpISub, count, head), load(ringMask_));
      const Id place =
          code.select(code.compare(spv::OpULessThan, count, head), count, code.plus(head, inRing));
      writeEvent(code.plus(code.plus(eventsAt, code.constant(1)), place),
                 {code.plus(event[0], load(subgroupEpoch_)), event[1], event[2], load(epoch_)});
    });
  });

  const Id oldFunction = entryPoint.operands[1];
  const auto listed =
      entryPoint.operands.begin() + static_cast<std::ptrdiff_t>(endOfName(entryPoint));
  interface_.assign(listed, entryPoint.operands.end());
  const Id newFunction = code.newId();
  emitFunction(newFunction, 0, [&](const Words& /*none*/) {
    emitStart();
    code.emit(spv::OpFunctionCall, code[oldFunction].type, {oldFunction});
    emitEnd();
  });

  Words operands(entryPoint.operands.begin(), listed);
  operands[1] = newFunction;
  operands.insert(operands.end(), interface_.begin(), interface_.end());
  if (code.version() >= version14)
    operands.insert(operands.end(), globals_.begin(), globals_.end());
  const auto isMode = [](const Instruction& each) {
    return each.is(spv::OpExecutionMode, spv::OpExecutionModeId);
  };
  code.removeIf([&](const Instruction& each) {
    return each.is(spv::OpEntryPoint) ? each.operands != entryPoint.operands
                                      : isMode(each) && each.operands[0] != oldFunction;
  });
  for (Instruction& each : code) {
    if (each.is(spv::OpEntryPoint)) each.operands = operands;
    if (isMode(each)) each.operands[0] = newFunction;
  }
}

}  // namespace pyro::shader
