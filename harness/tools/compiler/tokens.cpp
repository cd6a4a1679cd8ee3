#include "compiler/tokens.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace compiler {
namespace {

bool isWordLetter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// The length of the space, comment or directive that the text starts with, or 0.
size_t leadLength(std::string_view text) {
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  if (!text.starts_with("//") && !text.starts_with('#'))
    return std::isspace(static_cast<unsigned char>(text[0])) != 0 ? 1 : 0;
  size_t end = text.find('\n');
  while (end != std::string::npos && text[end - 1] == '\\') end = text.find('\n', end + 1);
  return std::min(end, text.size());
}

size_t tokenLength(std::string_view text) {
  if (text[0] == '"') return std::min(text.find('"', 1), text.size() - 1) + 1;
  const bool isNumber = Token{std::string(text.substr(0, 2))}.isNumber();
  const bool isHex = text.starts_with("0x") || text.starts_with("0X");
  const auto continuesNumber = [&](size_t at) {
    const bool isSign = text[at] == '+' || text[at] == '-';
    return text[at] == '.' || text[at] == '#' ||
           (isSign && !isHex && (text[at - 1] == 'e' || text[at - 1] == 'E'));
  };
  size_t length = 0;
  while (length < text.size() &&
         (isWordLetter(text[length]) || (isNumber && continuesNumber(length))))
    ++length;
  if (length > 0) return length;
  for (const std::string_view each :
       {"<<=", ">>=", "++", "--", "&&", "||", "==", "!=", "<=", ">=", "+=",
        "-=",  "*=",  "/=", "%=", "&=", "|=", "^=", "<<", ">>", "::"}) {
    if (text.starts_with(each)) return each.size();
  }
  return 1;
}

}  // namespace

bool Token::isOneOf(std::initializer_list<std::string_view> others) const {
  return std::ranges::count(others, text) > 0;
}

bool Token::isName() const {
  return isWordLetter(text[0]) && !isNumber();
}

bool Token::isNumber() const {
  return std::isdigit(static_cast<unsigned char>(text[text.starts_with('.') ? 1 : 0])) != 0;
}

bool Token::isFloatLiteral() const {
  return isNumber() && text.find_first_of("xX") == std::string::npos &&
         text.find_first_of(".eEfFhH") != std::string::npos;
}

Tokens::Tokens(std::string_view text, const std::string& fileName) : files_{fileName} {
  Token next{.line = 1};
  while (!text.empty()) {
    const std::string_view lead = text.substr(0, leadLength(text));
    next.lead += lead;
    next.line += static_cast<size_t>(std::ranges::count(lead, '\n'));
    if (lead.starts_with("#line ")) {
      std::istringstream words{std::string(lead.substr(6))};
      std::string name;
      words >> next.line >> std::quoted(name, '"', '\0');
      --next.line;  // The end of the directive's line is yet to come.
      if (name.size() > 1) files_.push_back(name);
      next.file = files_.size() - 1;
    }
    text.remove_prefix(lead.size());
    if (!lead.empty()) continue;
    next.text = text.substr(0, tokenLength(text));
    text.remove_prefix(next.text.size());
    tokens_.push_back(next);
    edits_.push_back({next.text});
    next.lead.clear();
  }
  pairBrackets();
}

void Tokens::pairBrackets() {
  partners_.assign(size(), size());
  std::vector<size_t> open;
  for (size_t at = 0; at < size(); ++at) {
    if (tokens_[at].isOneOf({"(", "[", "{"})) open.push_back(at);
    if (!tokens_[at].isOneOf({")", "]", "}"}) || open.empty()) continue;
    partners_[at] = open.back();
    partners_[open.back()] = at;
    open.pop_back();
  }
}

const Token& Tokens::operator[](size_t at) const {
  static const Token none;
  return at < size() ? tokens_[at] : none;
}

std::string Tokens::placeOf(size_t at) const {
  return files_[(*this)[at].file] + ":" + std::to_string((*this)[at].line);
}

std::set<std::string> Tokens::names() const {
  std::set<std::string> found;
  for (const Token& token : tokens_) {
    if (token.isName()) found.insert(token.text);
  }
  return found;
}

size_t Tokens::find(size_t at, std::initializer_list<std::string_view> stops) const {
  for (; at < size(); ++at) {
    if (tokens_[at].isOneOf(stops) || tokens_[at].isOneOf({")", "]", "}"})) return at;
    if (tokens_[at].isOneOf({"(", "[", "{"})) at = partners_[at];
  }
  return size();
}

std::vector<Range> Tokens::listIn(Range range) const {
  std::vector<Range> parts;
  for (size_t at = range.first; at < range.end; at = parts.back().end + 1)
    parts.push_back({at, std::min(find(at, {",", ";"}), range.end)});
  return parts;
}

std::string Tokens::textOf(Range range) const {
  std::string text;
  for (size_t at = range.first; at < std::min(range.end, size()); ++at)
    text += (tokens_[at].lead.empty() ? "" : " ") + edits_[at].before + edits_[at].text +
            edits_[at].after;
  return text;
}

void Tokens::erase(Range range) {
  for (size_t at = range.first; at < std::min(range.end, size()); ++at) edits_[at] = {};
}

void Tokens::wrap(Range range, const std::string& before, const std::string& after) {
  // Only a text with a syntax error has such a range, and that is for glslang to report.
  if (range.first >= range.end || range.end > size()) return;
  edits_[range.first].before.insert(0, before);
  edits_[range.end - 1].after += after;
}

std::string Tokens::edited() const {
  std::string text;
  for (size_t at = 0; at < size(); ++at)
    text += tokens_[at].lead + edits_[at].before + edits_[at].text + edits_[at].after;
  return text + "\n";
}

}  // namespace compiler
