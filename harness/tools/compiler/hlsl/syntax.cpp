#include "compiler/hlsl/syntax.hpp"

#include <algorithm>

namespace compiler {

bool isQualifier(const Token& token) {
  return token.isOneOf({"static", "const", "uniform", "extern", "precise", "row_major",
                        "column_major", "unsigned", "groupshared", "volatile", "inline"});
}

size_t endOfType(const Tokens& tokens, size_t name) {
  size_t at = name + 1;
  for (int depth = 0; at < tokens.size() && (depth > 0 || tokens[at] == "<"); ++at)
    depth += tokens[at] == "<" ? 1 : tokens[at] == ">" ? -1 : tokens[at] == ">>" ? -2 : 0;
  return at;
}

std::optional<Declaration> declarationAt(const Tokens& tokens, size_t first, bool isLocal) {
  size_t type = first;
  while (isQualifier(tokens[type])) ++type;
  const size_t name = endOfType(tokens, type);
  const size_t end = tokens.find(name, {";"});
  if (!tokens[name].isName() || !tokens[name + 1].isOneOf({"=", ";", ",", "[", ":"}) ||
      tokens[end] != ";")
    return std::nullopt;
  Declaration declared{{first, name}, {}, end, isLocal};
  for (const Range part : tokens.listIn({name, end})) {
    const size_t sign = std::min(tokens.find(part.first, {"=", ",", ";"}), part.end);
    declared.variables.push_back(
        {part.first, {part.first, sign}, {std::min(sign + 1, part.end), part.end}});
  }
  return declared;
}

bool isIntegerConstant(const Tokens& tokens, const Declaration& declared) {
  const auto has = [&](const char* word) {
    return tokens.has(declared.type, [&](const Token& each) { return each == word; });
  };
  return has("const") && (has("static") || !declared.isLocal) &&
         tokens[declared.type.end - 1].isOneOf({"int", "uint"});
}

bool NumberType::isFloat() const {
  return !scalar.ends_with("int") && scalar != "bool" && scalar != "dword";
}

std::optional<NumberType> numberTypeOf(const Token& token) {
  for (const std::string_view scalar : {"float", "half", "double", "int", "uint", "dword", "bool",
                                        "min16float", "min10float", "min16int", "min16uint"}) {
    if (!token.text.starts_with(scalar)) continue;
    const std::string size = token.text.substr(scalar.size());
    const auto isSide = [&](size_t at) { return size[at] >= '1' && size[at] <= '4'; };
    if (size.empty()) return NumberType{token.text};
    if (size.size() == 1 && isSide(0)) return NumberType{std::string(scalar), size[0] - '0'};
    if (size.size() == 3 && isSide(0) && size[1] == 'x' && isSide(2))
      return NumberType{std::string(scalar), size[0] - '0', size[2] - '0'};
  }
  return std::nullopt;
}

bool isMatrixType(const Token& token) {
  const std::optional<NumberType> type = numberTypeOf(token);
  return type && type->columns > 0;
}

bool isMatrixCast(const Tokens& tokens, size_t at) {
  return tokens[at - 1] == "(" && tokens[at + 1] == ")" && isMatrixType(tokens[at]) &&
         !tokens[at + 2].isOneOf({";", "{"});
}

Range operandFrom(const Tokens& tokens, size_t first) {
  size_t at = first;
  while (true) {
    const bool isCast = tokens[at] == "(" && tokens[at + 2] == ")" &&
                        (numberTypeOf(tokens[at + 1]) || tokens[at + 3].isName());
    if (!isCast && !tokens[at].isOneOf({"+", "-", "!", "~", "++", "--"})) break;
    at += isCast ? 3 : 1;
  }
  if (tokens[at] != "(") ++at;
  while (tokens[at].isOneOf({"(", "[", ".", "::", "++", "--"})) {
    at = tokens[at].isOneOf({"(", "["})    ? tokens.partnerOf(at) + 1
         : tokens[at].isOneOf({".", "::"}) ? at + 2
                                           : at + 1;
  }
  return {first, at};
}

Range operandBefore(const Tokens& tokens, size_t end) {
  size_t at = end - 1;
  while (at < tokens.size()) {
    if (tokens[at] == "]") {
      at = tokens.partnerOf(at) - 1;
      continue;
    }
    if (tokens[at] == ")") {
      at = tokens.partnerOf(at);
      if (tokens[at - 1].isName() && !tokens[at - 1].isOneOf({"return", "else", "do"})) --at;
    }
    if (!tokens[at - 1].isOneOf({".", "::"})) break;
    at -= 2;
  }
  return {std::min(at, end), end};
}

}  // namespace compiler
