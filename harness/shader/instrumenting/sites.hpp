#pragma once

#include "shader/instrumenting/log_code.hpp"
#include "shader/instrumenting/pointers.hpp"
#include "shader/instrumenting/uses.hpp"

namespace pyro::shader {

// Adds a site for each access to memory or to an image, and emits its checks and its event.
class SiteWriter {
 public:
  SiteWriter(Editor& editor, LogCode& log, Purpose purpose, Instrumented& result)
      : editor_(editor), log_(log), purpose_(purpose), result_(result) {}

  // `base` has the place, the block and the order for all that follows.
  void moveTo(const Site& base) { base_ = base; }
  void startBlock() { loaded_.clear(); }
  // A site that only shows where a thread is.
  void mark(Site::Kind kind);
  // Before the instruction itself is emitted. Returns whether it is an access that costs time.
  bool watch(const Instruction& each);

 private:
  bool watchLoad(const Instruction& load, Site site);
  bool watchMemory(Id pointerId, Site site, Id stored = 0);
  void watchBuffer(const Pointer& pointer, const Site& site);
  void watchTexel(const Instruction& access, Site site);
  void watchUnknown(const Instruction& each);
  Id isOutsideOfImage(const Instruction& access, const Words& coordinates);
  Id hashOf(Id value);
  // The condition under which the result in hand is used. It is 0 if that always holds.
  Id emitIsUsed();
  // `isOutOfBounds` may be 0, and so may `where` for a site without events.
  void add(Site site, Id isOutOfBounds, Id where = 0, Id detail = 0);
  void noteGap(const std::string& what);

  Editor& editor_;
  LogCode& log_;
  Purpose purpose_;
  Instrumented& result_;
  Uses uses_{editor_};
  std::vector<Guard> guards_;  // of the load that is being watched
  // The loads that are watched only once their guards are known, by the instruction that waits for
  // that.
  std::multimap<const Instruction*, std::pair<const Instruction*, Site>> postponed_;
  Site base_;
  // A driver loads these only once. They are those of this block since memory could last change.
  std::set<Id> loaded_;
};

}  // namespace pyro::shader
