#pragma once

#include <functional>

#include "base/codec.hpp"
#include "base/files.hpp"

namespace pyro {

// A file that only grows, with a JSON document a line. A line that a crash cut off does not count.
class Journal {
 public:
  // Creates the file if it is missing.
  explicit Journal(Path path);
  void append(Json entry);

  // Shows each entry to `take`. A missing file has none.
  static void replay(const Path& path, const std::function<void(const Node& entry)>& take);

 private:
  Path path_;
  size_t length_ = 0;  // of its whole lines
};

}  // namespace pyro
