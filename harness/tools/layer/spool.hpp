// The layer's side of the folder that capture/protocol.hpp describes.
#pragma once

#include <cstdio>
#include <filesystem>
#include <mutex>
#include <nlohmann/json.hpp>
#include <optional>

#include "capture/protocol.hpp"

namespace pyro::layer {

using Json = nlohmann::json;

std::string hashOf(std::string_view bytes);

// Each device has one, with a log of its own.
class Spool {
 public:
  Spool();
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  const capture::Copying& copying() const { return copying_; }

  // Each line is in the file when these return, so a crash loses nothing.
  void log(const Json& line);
  void logText(const std::string& line);

  // Returns the name of the file, or nothing if it could not be written.
  std::optional<std::string> store(std::string_view bytes) const;
  // Of all the program's processes together.
  uint64_t storedBytes() const;

 private:
  std::filesystem::path folder_;
  capture::Copying copying_;
  std::string id_;
  std::mutex mutex_;
  std::FILE* log_ = nullptr;
};

}  // namespace pyro::layer
