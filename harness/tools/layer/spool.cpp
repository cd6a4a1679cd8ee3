#include "layer/spool.hpp"

// The layer brings no library into the program.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <chrono>
#include <fstream>
#include <random>

namespace pyro::layer {

namespace fs = std::filesystem;

std::string hashOf(std::string_view bytes) {
  std::string digits(16, '0');
  std::snprintf(digits.data(), digits.size() + 1, "%016llx",
                static_cast<unsigned long long>(XXH3_64bits(bytes.data(), bytes.size())));
  return digits;
}

Spool::Spool() {
  id_ = std::to_string(std::chrono::system_clock::now().time_since_epoch().count()) + "-" +
        std::to_string(std::random_device()());
  const char* folder = std::getenv(capture::spoolVariable);
  if (!folder) return;
  folder_ = folder;
  const Json settings = Json::parse(std::ifstream(folder_ / capture::settingsFile), nullptr, false);
  if (settings.is_array()) copying_ = {settings[0], settings[1], settings[2], settings[3]};
  // With the "e", the programs that this one starts do not inherit the file.
  log_ = std::fopen((folder_ / capture::logsFolder / id_).c_str(), "we");
}

Spool::~Spool() {
  if (log_) std::fclose(log_);
}

void Spool::log(const Json& line) {
  logText(line.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n");
}

void Spool::logText(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  if (log_ && std::fwrite(line.data(), line.size(), 1, log_) == 1 && std::fflush(log_) == 0) return;
  if (log_) std::fclose(std::exchange(log_, nullptr));
  std::error_code gone;
  if (!folder_.empty()) fs::remove(folder_ / capture::wholeMark, gone);
}

std::optional<std::string> Spool::store(std::string_view bytes) const {
  std::string name = hashOf(bytes);
  const fs::path path = folder_ / capture::dataFolder / name;
  std::error_code error;
  if (fs::exists(path, error)) return name;
  // Another process may be storing the same bytes.
  const fs::path partial = path.string() + "." + id_;
  std::ofstream file(partial, std::ios::binary);
  file << bytes;
  file.close();
  if (file) fs::rename(partial, path, error);
  if (file && !error) return name;
  fs::remove(partial, error);
  return std::nullopt;
}

uint64_t Spool::storedBytes() const {
  uint64_t sum = 0;
  std::error_code error;
  for (fs::directory_iterator each(folder_ / capture::dataFolder, error), end; each != end;
       each.increment(error)) {
    const uint64_t bytes = each->file_size(error);
    sum += error ? 0 : bytes;
  }
  return sum;
}

}  // namespace pyro::layer
