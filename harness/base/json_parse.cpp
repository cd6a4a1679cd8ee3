
#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace pyro {
namespace {

[[noreturn]] void refuseAt(std::string_view source, std::string_view text, size_t offset,
                           std::string_view cause) {
  const std::string_view before = text.substr(0, offset);
  const size_t lineStart = before.rfind('\n') + 1;
  throw InputError("{}: line {}, column {}: {}", source, std::ranges::count(before, '\n') + 1,
                   displayWidth(before.substr(lineStart)) + 1, cause);
}

// The library's own builder takes any depth, and keeps one of two duplicate keys without a word.
class Builder : public Json::json_sax_t {
 public:
  Builder(std::string_view text, std::string_view source) : text_(text), source_(source) {}

  Json take() { return std::move(root_); }

  bool null() override { return add({}); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(double value, const std::string& /*text*/) override { return add(value); }
  bool string(std::string& value) override { return add(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_array(size_t /*size*/) override { return open(JsonArray{}); }
  bool end_array() override { return close(); }
  bool start_object(size_t /*size*/) override { return open(JsonObject{}); }

  bool key(std::string& name) override {
    open_.back().get_ptr<JsonObject*>()->emplace_back(std::move(name), Json());
    return true;
  }

  bool end_object() override {
    std::vector<std::string_view> keys;
    for (const auto& member : *open_.back().get_ptr<JsonObject*>()) keys.emplace_back(member.first);
    std::ranges::sort(keys);
    if (const auto twice = std::ranges::adjacent_find(keys); twice != keys.end()) {
      throw InputError("{}: {}: duplicate key; give each key once", source_, pathTo(*twice));
    }
    return close();
  }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const Json::exception& error) override {
    const size_t offset = std::min(std::max<size_t>(position, 1) - 1, text_.size());
    std::string_view cause = error.what();
    const size_t detail = cause.find(" - ");
    cause.remove_prefix(detail == std::string_view::npos ? cause.find("] ") + 2 : detail + 3);
    cause = cause.substr(0, cause.find("; last read"));

    const std::string_view rest = text_.substr(offset);
    if (cause == "invalid literal") {
      cause = "expected a finite number, text in double quotes, true, false or null";
    }
    if (rest.starts_with('`')) cause = "a Markdown fence; keep only the JSON inside it";
    if (complete_) cause = "text after the end of the document";
    if (rest.starts_with('\'') || rest.starts_with("\u201C") || rest.starts_with("\u201D")) {
      cause = "text goes in straight double quotes (\")";
    }
    refuseAt(source_, text_, offset, validUtf8(utf8Prefix(cause, 200)));
  }

 private:
  bool add(Json value) {
    if (open_.empty()) {
      root_ = std::move(value);
      complete_ = true;
    } else if (auto* array = open_.back().get_ptr<JsonArray*>()) {
      array->push_back(std::move(value));
    } else {
      open_.back().get_ptr<JsonObject*>()->back().second = std::move(value);
    }
    return true;
  }

  bool open(Json container) {
    if (open_.size() == maxJsonDepth) {
      throw InputError("{}: nesting is deeper than the limit of {} levels", source_, maxJsonDepth);
    }
    open_.push_back(std::move(container));
    return true;
  }

  bool close() {
    Json container = std::move(open_.back());
    open_.pop_back();
    return add(std::move(container));
  }

  std::string pathTo(std::string_view key) const {
    std::string path;
    for (size_t depth = 0; depth + 1 < open_.size(); ++depth) {
      const auto* array = open_[depth].get_ptr<const JsonArray*>();
      path += array ? fmt::format("[{}]", array->size())
                    : "." + open_[depth].get_ptr<const JsonObject*>()->back().first;
    }
    path += fmt::format(".{}", key);
    return path.substr(path.starts_with('.') ? 1 : 0);
  }

  std::string_view text_;
  std::string_view source_;
  std::vector<Json> open_;
  Json root_;
  bool complete_ = false;
};

// The length of the comment or pasted wide space that starts at `at`, or 0.
size_t fillerLength(std::string_view text, size_t at, std::string_view source) {
  const std::string_view rest = text.substr(at);
  if (rest.starts_with("//")) return std::min(rest.find('\n'), rest.size());
  if (rest.starts_with("/*")) {
    const size_t end = rest.find("*/", 2);
    if (end == std::string_view::npos) refuseAt(source, text, at, "this comment is never closed");
    return end + 2;
  }
  if (rest.starts_with("\u00A0")) return 2;
  return rest.starts_with("\u3000") ? 3 : 0;
}

// Overwrites comments and trailing commas with spaces, so that errors keep their positions.
void blankExtensions(std::string& text, std::string_view source) {
  size_t comma = std::string::npos;
  char previous = '[';
  for (size_t at = 0; at < text.size(); ++at) {
    for (size_t i = fillerLength(text, at, source); i-- > 0;) {
      if (text[at + i] != '\n') text[at + i] = ' ';
    }
    const char letter = text[at];
    if (letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n') continue;
    if ((letter == ']' || letter == '}') && comma != std::string::npos) text[comma] = ' ';
    const bool afterValue = std::string_view("[{,:").find(previous) == std::string_view::npos;
    comma = letter == ',' && afterValue ? at : std::string::npos;
    previous = letter;
    if (letter != '"') continue;
    for (++at; at < text.size() && text[at] != '"'; ++at) {
      if (text[at] == '\\') ++at;
    }
  }
}

}  // namespace

Json parseJson(std::string_view text, std::string_view source) {
  if (trimmed(text).empty()) throw InputError("{}: the file is empty", source);
  // nlohmann takes a NUL for the end of the text.
  if (const size_t nul = text.find('\0'); nul != std::string_view::npos) {
    refuseAt(source, text, nul, "a NUL byte; this is not a JSON text file");
  }
  Builder builder(text, source);
  Json::sax_parse(text, &builder);
  return builder.take();
}

Json parseEditedJson(std::string_view bytes, std::string_view source) {
  std::string text = editedText(bytes, source);
  blankExtensions(text, source);
  return parseJson(text, source);
}

}  // namespace pyro
