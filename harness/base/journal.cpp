#include "base/journal.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace pyro {

Journal::Journal(Path path) : path_(std::move(path)) {
  appendToFile(path_, "");
  length_ = readFile(path_).rfind('\n') + 1;
}

void Journal::append(Json entry) {
  const std::string line = oneLine(std::move(entry)) + "\n";
  // This drops what a crash or a full disk has left of a line.
  truncateFile(path_, length_);
  appendToFile(path_, line);
  length_ += line.size();
}

void Journal::replay(const Path& path, const std::function<void(const Node& entry)>& take) {
  if (!pathExists(path)) return;
  const std::vector<std::string> lines = split(readFile(path), '\n');
  for (size_t i = 0; i + 1 < lines.size(); ++i) {
    if (trimmed(lines[i]).empty()) continue;
    const std::string source = fmt::format("{} is damaged at line {}", path.string(), i + 1);
    const Json entry = parseJson(lines[i], source);
    take(Node(entry, source));
  }
}

}  // namespace pyro
