#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pyro {

std::string_view trimmed(std::string_view text);
std::string lowercase(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");
std::string replaceAll(std::string text, std::string_view from, std::string_view to);

// "a, b, c and 4 more"
std::string someOf(std::vector<std::string> names);

// "1 case", "2 cases".
std::string counted(size_t count, std::string_view noun);

// The first bytes of `text`, never ending inside a UTF-8 character.
std::string_view utf8Prefix(std::string_view text, size_t maxBytes);
// `text` with each byte that is not part of a UTF-8 character replaced by U+FFFD.
std::string validUtf8(std::string_view text);
// A text file as editors save it, in UTF-8 or UTF-16 and with any line ends. Errors name `source`.
std::string editedText(std::string_view bytes, std::string_view source);
// Terminal columns, counting East Asian characters and emoji as two, and accents as none.
size_t displayWidth(std::string_view text);

// ` (did you mean "x"?)` for the candidate nearest to `word`, or nothing if none is near.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

// A file name for a user's name. Different names never share one, and none leaves its folder.
std::string safeFileName(std::string_view name);

// What two names have in common if they differ in letter case alone, in any alphabet.
std::u32string foldedCase(std::string_view text);

std::string escapeXml(std::string_view text);
std::string escapeMarkdown(std::string_view text);
std::string base64(std::string_view bytes);

uint64_t hashOf(std::string_view bytes);
std::string hashText(std::string_view bytes);

}  // namespace pyro
