// As much of HLSL's grammar as the corrections need.
#pragma once

#include <map>
#include <optional>

#include "compiler/tokens.hpp"

namespace compiler {

// A built-in type of numbers, such as float, uint3 or half4x4.
struct NumberType {
  std::string scalar;
  int rows = 0;     // It is 0 for a scalar.
  int columns = 0;  // It is 0 unless the type is a matrix.

  bool isFloat() const;
};
std::optional<NumberType> numberTypeOf(const Token& token);
bool isMatrixType(const Token& token);
// Whether the token is the type in a cast to a matrix.
bool isMatrixCast(const Tokens& tokens, size_t at);

// The ends of the operand of a unary operator that starts at `first`, or ends before `end`. The
// second does not include prefixes.
Range operandFrom(const Tokens& tokens, size_t first);
Range operandBefore(const Tokens& tokens, size_t end);

// A statement that declares variables, such as `static const float a = 1, b[2];`.
struct Declaration {
  struct Variable {
    size_t name;
    Range declarator;   // from its name up to its initializer
    Range initializer;  // It is empty if there is none.
  };

  Range type;  // with its qualifiers
  std::vector<Variable> variables;
  size_t end;  // its semicolon
  bool isLocal;
};
std::optional<Declaration> declarationAt(const Tokens& tokens, size_t first, bool isLocal);
// Such a variable may be the length of an array, so its initializer must stay a constant.
bool isIntegerConstant(const Tokens& tokens, const Declaration& declared);

bool isQualifier(const Token& token);
// The token after a type's name and its arguments, as in Texture2D<vector<float, 2>>.
size_t endOfType(const Tokens& tokens, size_t name);

}  // namespace compiler
