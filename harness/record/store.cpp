#include "record/store.hpp"

#include <fmt/core.h>

#include <chrono>

#include "base/filter.hpp"
#include "base/scope_exit.hpp"
#include "base/system.hpp"
#include "record/folder.hpp"

namespace pyro {
namespace {

// 20260131T235959.123456789, so that names sort by time.
std::string nameOfTonight() {
  std::string seconds = utcNow();
  std::erase_if(seconds,
                [](char letter) { return letter == '-' || letter == ':' || letter == 'Z'; });
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  return fmt::format("{}.{:09}", seconds, now.count() % 1'000'000'000);
}

// A night that the user has put there, or has added a file to, never makes room.
bool isAsItWasStored(const Path& night) {
  static const Filter isName = wholeMatch(R"(\d{8}T\d{6}\.\d{9})");
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(night, absent)) {
    if (entry.path() != headerPath(night) && entry.path() != journalPath(night)) return false;
  }
  return isName(night.filename());
}

}  // namespace

Store::Store(const Path& folder) : folder_(folder), lock_(folder), tonight_(nameOfTonight()) {
  removeFolder(scratch());
  finishReplacing();
}

void Store::addNight(const Run& run) const {
  std::vector<Path> earlier = nights();
  std::erase_if(earlier, std::not_fn(isAsItWasStored));
  copyIn(run, false, {}, folder_ / "nights" / tonight_);
  for (size_t i = 0; i + keptNights <= earlier.size(); ++i) {
    moveFolder(earlier[i], scratch());
    removeFolder(scratch());
  }
}

void Store::addToBaseline(const Run& run) const {
  copyIn(run, true, {}, folder_ / "baseline" / tonight_);
}

void Store::replaceBaseline(const Run& run) const {
  copyIn(run, true, tonight_, accepted());
  finishReplacing();
}

void Store::copyIn(const Run& run, bool withFrames, const Path& within, const Path& target) const {
  // A full disk gets its room back.
  const ScopeExit dropRest([this] {
    std::error_code ignored;
    std::filesystem::remove_all(scratch(), ignored);
  });
  const Path copy = scratch() / within;
  for (const auto path : {headerPath, journalPath})
    writeFile(path(copy), readFile(path(run.folder)));
  for (const CaseRecord& record : run.cases) {
    if (withFrames) copyWhatIsCompared(run.folder, copy, record);
  }
  moveFolder(scratch(), target);
}

void Store::finishReplacing() const {
  if (!pathExists(accepted())) return;
  if (pathExists(folder_ / "baseline"))
    moveFolder(folder_ / "baseline", folder_ / ("replaced-" + tonight_));
  moveFolder(accepted(), folder_ / "baseline");
}

}  // namespace pyro
