// The text of a shader as tokens that can be edited without moving any of them to another line.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace compiler {

struct Token {
  std::string text;
  std::string lead{};  // the space, comments and directives before it
  size_t line = 0;
  size_t file = 0;  // in the list of the files that the #line directives name

  bool operator==(std::string_view other) const { return text == other; }
  bool isOneOf(std::initializer_list<std::string_view> others) const;
  bool isName() const;
  bool isNumber() const;
  bool isFloatLiteral() const;
};

// The tokens from `first` up to, and without, `end`.
struct Range {
  size_t first;
  size_t end;
};

class Tokens {
 public:
  Tokens(std::string_view text, const std::string& fileName);

  size_t size() const { return tokens_.size(); }
  // A place outside the text, such as that before 0, has an empty token.
  const Token& operator[](size_t at) const;
  // "file:line"
  std::string placeOf(size_t at) const;
  std::set<std::string> names() const;

  // The bracket that matches the one at `at`, or size() if there is none.
  size_t partnerOf(size_t at) const { return at < size() ? partners_[at] : size(); }
  // The first of these tokens from `at` on that is within no further brackets, or else the bracket
  // that closes those around `at`.
  size_t find(size_t at, std::initializer_list<std::string_view> stops) const;
  // The parts between the commas.
  std::vector<Range> listIn(Range range) const;
  std::vector<Range> argumentsAt(size_t open) const { return listIn({open + 1, partnerOf(open)}); }
  bool has(Range range, const auto& test) const {
    for (size_t at = range.first; at < range.end; ++at) {
      if (test((*this)[at])) return true;
    }
    return false;
  }
  // On one line, with the edits so far.
  std::string textOf(Range range) const;

  // Edits are kept beside the tokens, which stay as they were read. What is wrapped later lies
  // further out.
  void replace(size_t at, std::string text) { edits_.at(at).text = std::move(text); }
  void erase(Range range);
  void wrap(Range range, const std::string& before, const std::string& after);
  std::string edited() const;

 private:
  struct Edit {
    std::string text;
    std::string before{};
    std::string after{};
  };

  void pairBrackets();

  std::vector<Token> tokens_;
  std::vector<size_t> partners_;
  std::vector<Edit> edits_;
  std::vector<std::string> files_;
};

}  // namespace compiler
