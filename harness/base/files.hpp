#pragma once

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace pyro {

using Path = std::filesystem::path;

// Closes a file descriptor when it goes out of scope.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int number() const { return number_; }
  // False, with errno set, if not every byte was written.
  bool writeAll(std::string_view bytes) const;

 private:
  int number_;
};

// These answer false, and do not throw, for a path that cannot be examined.
bool pathExists(const Path& path);
bool isFolder(const Path& path);
bool isSameFile(const Path& first, const Path& second);

// Whether `path` is the folder or lies below it, once links are followed.
bool liesWithin(const Path& path, const Path& folder);

std::string readFile(const Path& path, size_t maxBytes = std::numeric_limits<size_t>::max());

// The same as hashText() of its contents, without the memory for those.
std::string hashOfFile(const Path& path);
// For a file that something else is to read.
void requireSizeWithin(const Path& path, size_t maxBytes);

void createFolder(const Path& path);
// A file that is not there is no error.
void removeFile(const Path& path);
// With all that is in it.
void removeFolder(const Path& path);
// In one step. Missing folders are created.
void moveFolder(const Path& from, const Path& to);
// It keeps its permissions, and a link stays a link. Missing folders are created.
void copyFile(const Path& from, const Path& to);
// The folders in `path`, in the order of their names, without hidden ones.
std::vector<Path> foldersIn(const Path& path);

// The file appears whole or not at all. Missing folders are created.
void writeFile(const Path& path, std::initializer_list<std::string_view> parts);
void writeFile(const Path& path, std::string_view bytes);
// For a file that another process may be writing just now, with the same bytes.
void writeFileOnce(const Path& path, std::string_view bytes);
void appendToFile(const Path& path, std::string_view bytes);
void truncateFile(const Path& path, size_t length);
// The name under which `path` is written before it appears.
Path partialPath(const Path& path);

// While it lives, writeFile() shows it each path before writing there, from any thread but one at a
// time. Of several, only the newest is shown the paths.
class WriteWatch {
 public:
  using Watcher = std::function<void(const Path&)>;

  explicit WriteWatch(Watcher watcher);
  WriteWatch(const WriteWatch&) = delete;
  WriteWatch& operator=(const WriteWatch&) = delete;
  ~WriteWatch();

 private:
  Watcher outer_;
};

// A new one among the system's temporary files, which is removed with this.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

// Keeps other pyrobench processes out of a folder, which is created if it is missing.
class FolderLock {
 public:
  // It waits so long for a process that is at work there, and then fails.
  explicit FolderLock(const Path& folder, double patienceSeconds = 0);

 private:
  Descriptor folder_;
};

}  // namespace pyro
