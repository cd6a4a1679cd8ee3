#include "base/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <mutex>
#include <thread>

#include "base/error.hpp"
#include "base/system.hpp"

namespace pyro {
namespace {

std::mutex watcherMutex;
WriteWatch::Watcher currentWatcher;

[[noreturn]] void failWrite(const Path& path, int cause) {
  throw WriteError("cannot write {}: {}", path.string(), std::strerror(cause));
}

[[noreturn]] void refuseSize(const Path& path, size_t maxBytes) {
  throw InputError("{}: the file's size is over the limit of {} MiB", path.string(),
                   maxBytes >> 20U);
}

void forEachBlockOf(const Path& path, const std::function<void(std::string_view)>& take) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 65536> block{};
  while (file.number() >= 0) {
    const ssize_t count = read(file.number(), block.data(), block.size());
    if (count == 0) return;
    if (count < 0) break;
    take({block.data(), static_cast<size_t>(count)});
  }
  throw InputError("cannot read {}: {}", path.string(), std::strerror(errno));
}

}  // namespace

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

bool Descriptor::writeAll(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(number_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

bool pathExists(const Path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

bool isFolder(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

bool isSameFile(const Path& first, const Path& second) {
  std::error_code ignored;
  return std::filesystem::equivalent(first, second, ignored);
}

void removeFile(const Path& path) {
  std::error_code error;
  std::filesystem::remove(path, error);
  if (error) throw WriteError("cannot remove {}: {}", path.string(), error.message());
}

void removeFolder(const Path& path) {
  std::error_code error;
  std::filesystem::remove_all(path, error);
  if (error) throw WriteError("cannot remove {}: {}", path.string(), error.message());
}

void moveFolder(const Path& from, const Path& to) {
  createFolder(to.parent_path());
  if (rename(from.c_str(), to.c_str()) != 0) failWrite(to, errno);
}

void copyFile(const Path& from, const Path& to) {
  createFolder(to.parent_path());
  std::error_code error;
  std::filesystem::copy(from, to, std::filesystem::copy_options::copy_symlinks, error);
  if (error) throw WriteError("cannot copy {}: {}", from.string(), error.message());
}

bool liesWithin(const Path& path, const Path& folder) {
  const auto real = [](const Path& each) {
    std::error_code unreadable;
    return std::filesystem::weakly_canonical(std::filesystem::current_path() / each, unreadable);
  };
  const Path relative = real(path).lexically_relative(real(folder));
  return !relative.empty() && *relative.begin() != "..";
}

std::vector<Path> foldersIn(const Path& path) {
  std::vector<Path> folders;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(path, absent)) {
    if (isFolder(entry) && !entry.path().filename().string().starts_with('.'))
      folders.push_back(entry.path());
  }
  std::ranges::sort(folders);
  return folders;
}

void requireSizeWithin(const Path& path, size_t maxBytes) {
  std::error_code unknown;
  if (const auto size = std::filesystem::file_size(path, unknown); !unknown && size > maxBytes)
    refuseSize(path, maxBytes);
}

std::string readFile(const Path& path, size_t maxBytes) {
  requireSizeWithin(path, maxBytes);
  std::string contents;
  forEachBlockOf(path, [&](std::string_view block) {
    if (contents.append(block).size() > maxBytes) refuseSize(path, maxBytes);
  });
  return contents;
}

std::string hashOfFile(const Path& path) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  XXH3_64bits_reset(state.get());
  forEachBlockOf(path, [&](std::string_view block) {
    XXH3_64bits_update(state.get(), block.data(), block.size());
  });
  return fmt::format("{:016x}", XXH3_64bits_digest(state.get()));
}

void createFolder(const Path& path) {
  std::error_code error;
  if (!path.empty()) std::filesystem::create_directories(path, error);
  if (error) throw WriteError("cannot create the folder {}: {}", path.string(), error.message());
}

Path partialPath(const Path& path) {
  return path.parent_path() / ("." + path.filename().string() + ".partial");
}

void writeFile(const Path& path, std::initializer_list<std::string_view> parts) {
  if (const std::lock_guard lock(watcherMutex); currentWatcher) currentWatcher(path);
  createFolder(path.parent_path());
  // Renaming over a device or a pipe, such as /dev/stdout, would replace it.
  std::error_code ignored;
  const bool special = std::filesystem::is_other(path, ignored);
  const Path target = special ? path : partialPath(path);
  const Descriptor file(open(target.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  bool written = file.number() >= 0;
  for (const std::string_view part : parts) written = written && file.writeAll(part);
  if (written && (special || rename(target.c_str(), path.c_str()) == 0)) return;
  const int cause = errno;
  if (!special) unlink(target.c_str());
  failWrite(path, cause);
}

void writeFile(const Path& path, std::string_view bytes) {
  writeFile(path, {bytes});
}

void writeFileOnce(const Path& path, std::string_view bytes) {
  try {
    writeFile(path, bytes);
  } catch (const WriteError&) {
    // The other process has renamed the partial file that both were writing.
    if (!pathExists(path) || readFile(path) != bytes) throw;
  }
}

void appendToFile(const Path& path, std::string_view bytes) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (file.number() < 0 || !file.writeAll(bytes)) failWrite(path, errno);
}

void truncateFile(const Path& path, size_t length) {
  if (truncate(path.c_str(), static_cast<off_t>(length)) != 0) failWrite(path, errno);
}

WriteWatch::WriteWatch(Watcher watcher) : outer_(std::move(watcher)) {
  const std::lock_guard lock(watcherMutex);
  std::swap(outer_, currentWatcher);
}

WriteWatch::~WriteWatch() {
  const std::lock_guard lock(watcherMutex);
  std::swap(outer_, currentWatcher);
}

TemporaryFolder::TemporaryFolder() {
  std::error_code absent;
  std::string name = std::filesystem::temp_directory_path(absent) / "pyrobench-XXXXXX";
  if (!mkdtemp(name.data()))
    throw WriteError("cannot create the folder {}: {}", name, std::strerror(errno));
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

FolderLock::FolderLock(const Path& folder, double patienceSeconds) {
  if (pathExists(folder) && !isFolder(folder)) {
    throw InputError("{} is a file; a folder is needed", folder.string());
  }
  createFolder(folder);
  folder_ = Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder_.number() < 0) failWrite(folder, errno);
  // Other failures mean a file system without locks, as on some clusters; work goes on there.
  for (const Stopwatch waiting;
       flock(folder_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;) {
    if (waiting.seconds() >= patienceSeconds)
      throw InputError("{} is in use by another pyrobench process", folder.string());
    throwIfInterrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace pyro
