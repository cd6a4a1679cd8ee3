#include "base/text.hpp"
#include "base/error.hpp"

#include <fmt/core.h>
#include <utf8.h>
#include <utf8proc.h>
#include <xxhash.h>
#include <boost/beast/core/detail/base64.hpp>

#include <algorithm>
#include <numeric>

namespace pyro {
namespace {

bool isContinuation(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

std::string fromUtf16(std::string_view bytes, bool bigEndian, std::string_view source) {
  if (bytes.size() % 2 != 0) throw InputError("{}: the UTF-16 text is cut off", source);
  std::u16string units(bytes.size() / 2, 0);
  for (size_t i = 0; i < bytes.size(); ++i)
    units[i / 2] |= static_cast<char16_t>(static_cast<unsigned char>(bytes[i])
                                          << ((i % 2 == 0) == bigEndian ? 8U : 0U));
  try {
    return utf8::utf16to8(units);
  } catch (const utf8::exception&) {
    throw InputError("{}: this is no text in UTF-8 or UTF-16", source);
  }
}

size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\r", "\n", "\u00A0", "\u3000"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) {
    if (&part != parts.data()) joined += separator;
    joined += part;
  }
  return joined;
}

std::string replaceAll(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string someOf(std::vector<std::string> names) {
  constexpr size_t most = 3;
  const size_t count = names.size();
  names.resize(std::min(count, most));
  return join(names) + (count > most ? fmt::format(" and {} more", count - most) : "");
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string_view utf8Prefix(std::string_view text, size_t maxBytes) {
  if (text.size() <= maxBytes) return text;
  while (maxBytes > 0 && isContinuation(text[maxBytes])) --maxBytes;
  return text.substr(0, maxBytes);
}

std::string validUtf8(std::string_view text) {
  // The library throws on a character that the end of the text cuts off.
  std::string valid = utf8::replace_invalid(std::string(text) + " ");
  valid.pop_back();
  return valid;
}

std::string editedText(std::string_view bytes, std::string_view source) {
  const bool bigEndian = bytes.starts_with("\xFE\xFF") || (bytes.size() > 1 && bytes[0] == '\0');
  const bool littleEndian = bytes.starts_with("\xFF\xFE") || (bytes.size() > 1 && bytes[1] == '\0');
  std::string text =
      bigEndian || littleEndian ? fromUtf16(bytes, bigEndian, source) : std::string(bytes);
  if (text.starts_with("\uFEFF")) text.erase(0, 3);
  // A lone CR ends a line too, and with it a comment.
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] != '\n') text[at] = '\n';
  }
  return text;
}

size_t displayWidth(std::string_view text) {
  size_t width = 0;
  for (const char32_t code : utf8::utf8to32(validUtf8(text)))
    width += static_cast<size_t>(utf8proc_charwidth(static_cast<int32_t>(code)));
  return width;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& candidates) {
  const std::string wanted = lowercase(utf8Prefix(trimmed(word), 64));
  std::string hint;
  size_t nearest = std::max<size_t>(2, wanted.size() / 2) + 1;
  for (const std::string& candidate : candidates) {
    const size_t distance = editDistance(wanted, lowercase(candidate));
    if (distance < nearest) {
      nearest = distance;
      hint = fmt::format(" (did you mean \"{}\"?)", candidate);
    }
  }
  return hint;
}

std::string safeFileName(std::string_view name) {
  // '~' is reserved too: it marks the hash that keeps changed names apart.
  constexpr std::string_view reserved = "/\\:*?\"<>|~";
  std::string safe(utf8Prefix(name, 120));
  for (char& letter : safe) {
    const bool control = static_cast<unsigned char>(letter) < ' ';
    if (control || reserved.find(letter) != std::string_view::npos) letter = '_';
  }
  if (safe.starts_with('.')) safe.front() = '_';
  return safe == name && !safe.empty() ? safe : safe + "~" + hashText(name);
}

std::u32string foldedCase(std::string_view text) {
  std::u32string folded;
  for (const char32_t code : utf8::utf8to32(validUtf8(text)))
    folded += static_cast<char32_t>(utf8proc_toupper(static_cast<int32_t>(code)));
  return folded;
}

std::string escapeXml(std::string_view text) {
  std::string allowed = validUtf8(text);
  for (const char* noncharacter : {"\uFFFE", "\uFFFF"})
    allowed = replaceAll(allowed, noncharacter, "\uFFFD");
  std::string escaped;
  for (const char letter : allowed) {
    if (std::string_view("&<>\"'\n\t").find(letter) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      escaped += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return escaped;
}

std::string escapeMarkdown(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '<' || letter == '>' || letter == '&') {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
      continue;
    }
    if (std::string_view("\\`*_[]|~#$").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter == '\n' ? ' ' : letter;
    // A word joiner keeps @name from notifying that person.
    if (letter == '@') escaped += "&#8288;";
  }
  return escaped;
}

std::string base64(std::string_view bytes) {
  namespace beast = boost::beast::detail::base64;
  std::string encoded(beast::encoded_size(bytes.size()), '\0');
  beast::encode(encoded.data(), bytes.data(), bytes.size());
  return encoded;
}

uint64_t hashOf(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

std::string hashText(std::string_view bytes) {
  return fmt::format("{:016x}", hashOf(bytes));
}

}  // namespace pyro
