#pragma once

#include "shader/instrument.hpp"
#include "shader/instrumenting/editor.hpp"

namespace pyro::shader {

// Emits the code that writes the log. A new entry point calls the old one between a start, which
// finds out whether the group is in the sample, and an end, which writes what the thread has kept.
class LogCode {
 public:
  LogCode(Editor& editor, Slot slot);

  // These are emitted within the shader's blocks, and split none.
  void countBlock(uint32_t block);
  void logEvent(uint32_t site, Id where, Id detail);
  void flagIf(Id isOutOfBounds, uint32_t site);
  void countTurn() { store(turns_, editor_.plus(load(turns_), editor_.constant(1))); }
  void passBarrier(bool isOfGroup);
  Id readWord(Id index);
  // A word that no other traced thread has.
  Id threadsOwnWord() { return load(eventsAt_); }

  // Makes the new entry point the module's only one.
  void finish(const Instruction& entryPoint);

 private:
  Id newPrivate();
  Id load(Id variable) { return editor_.emit(spv::OpLoad, editor_.wordType(), {variable}); }
  void store(Id variable, Id value) { editor_.emit(spv::OpStore, 0, {variable, value}); }
  Id isSet(Id word) { return editor_.compare(spv::OpINotEqual, word, editor_.constant(0)); }
  Id declareView(Slot slot, uint32_t wordsOfAnElement);
  Id pointerInto(Id view, Id type, Id index);
  void changeWord(spv::Op atomic, Id index, Id value);
  void writeEvent(Id index, const Words& words);
  Id loadBuiltIn(spv::BuiltIn builtIn, uint32_t components);
  void emitFunction(Id function, size_t parameters,
                    const std::function<void(const Words& parameters)>& body);
  void emitStart();
  void emitEnd();

  Editor& editor_;
  Words interface_;  // the variables that the entry point must list
  Words globals_;    // those that it must list from SPIR-V 1.4 on
  spv::StorageClass storage_;
  Id words_;
  Id events_;
  Id countersAt_ = newPrivate();
  Id eventsAt_ = newPrivate();
  Id head_ = newPrivate();
  Id ringMask_ = newPrivate();
  Id eventCount_ = newPrivate();
  Id turns_ = newPrivate();
  Id epoch_ = newPrivate();
  Id subgroupEpoch_ = newPrivate();
  std::map<uint32_t, Id> flags_;  // by the index of their word
  Id countFunction_ = editor_.newId();
  Id eventFunction_ = editor_.newId();
};

}  // namespace pyro::shader
