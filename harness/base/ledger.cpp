#include "base/ledger.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace pyro {

std::string describeForeignFile(const Path& file) {
  return file.string() +
         " would be overwritten, and pyrobench did not write it; move it, or choose another folder";
}

Ledger::Ledger(Path folder, std::string_view kind)
    : folder_(std::move(folder)), path_(folder_ / (".pyrobench-" + std::string(kind))) {
  reload();
}

// An entry is a zero byte, a name and a line end. No name holds a zero byte, and an entry that a
// full disk has cut off lacks its line end.
void Ledger::reload() {
  if (!isOnDisk() || isOutdatedOnDisk_) return;
  for (std::string entry : split(readFile(path_), '\0')) {
    if (!entry.ends_with('\n')) continue;
    entry.pop_back();
    if (nameOf(folder_ / entry) == entry) names_.insert(entry);
  }
  names_.erase("");
}

std::string Ledger::nameOf(const Path& file) const {
  const Path name = file.lexically_normal().lexically_relative(folder_.lexically_normal());
  return name.empty() || *name.begin() == ".." || name == "." ? "" : name.string();
}

void Ledger::adopt(const Path& file) {
  if (pathExists(file) && !nameOf(file).empty() && names_.insert(nameOf(file)).second)
    unsaved_.push_back(nameOf(file));
}

void Ledger::forget() {
  names_.clear();
  isOutdatedOnDisk_ = isOnDisk();
}

std::vector<Path> Ledger::files() const {
  std::vector<Path> paths;
  paths.reserve(names_.size());
  for (const std::string& name : names_) paths.push_back(folder_ / name);
  return paths;
}

bool Ledger::isForeign(const Path& file) const {
  return !names_.contains(nameOf(file)) && pathExists(file);
}

void Ledger::refuseIfForeign(const Path& file) const {
  if (isForeign(file)) throw InputError("{}", describeForeignFile(file));
}

void Ledger::claim(const Path& file) {
  if (nameOf(file).empty()) return;
  // Another process of the same job may have written it.
  if (isForeign(file)) reload();
  if (isForeign(file)) throw WriteError("{}", describeForeignFile(file));
  if (names_.insert(nameOf(file)).second) unsaved_.push_back(nameOf(file));
  if (unsaved_.empty()) return;
  std::string entries;
  for (const std::string& name : unsaved_) entries.append(1, '\0').append(name).append("\n");
  createFolder(folder_);
  if (std::exchange(isOutdatedOnDisk_, false)) removeFile(path_);
  appendToFile(path_, entries);
  unsaved_.clear();
}

WriteWatch Ledger::record() {
  return WriteWatch([this](const Path& file) { claim(file); });
}

void Ledger::remove(const Path& file) const {
  if (!names_.contains(nameOf(file)) || isFolder(file)) return;
  removeFile(file);
  removeFile(partialPath(file));
}

void Ledger::removeAll(const Path& last) {
  // The list goes to disk first and is removed last, so that a removal that was cut short can go
  // on.
  if (!unsaved_.empty()) claim(folder_ / unsaved_.front());
  std::set<Path, std::greater<>> innermostFirst;
  for (const Path name : names_) {
    if (name != nameOf(last)) remove(folder_ / name);
    for (Path above = name.parent_path(); !above.empty(); above = above.parent_path())
      innermostFirst.insert(folder_ / above);
  }
  std::error_code notEmpty;
  for (const Path& inner : innermostFirst) {
    if (isFolder(inner) && !std::filesystem::is_symlink(inner, notEmpty))
      std::filesystem::remove(inner, notEmpty);
  }
  remove(last);
  names_.clear();
  if (isOnDisk()) removeFile(path_);
}

}  // namespace pyro
