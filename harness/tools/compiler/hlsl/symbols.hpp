#pragma once

#include "compiler/hlsl/syntax.hpp"

namespace compiler {

// What a text declares. Scopes are not told apart.
struct Symbols {
  struct Function {
    size_t body;  // its opening brace
    bool isMethod;
    std::set<size_t> inouts;  // the places of those parameters
    bool hasEffects;          // Two calls may do more than one.
  };

  explicit Symbols(const Tokens& tokens);

  // Whether the expression would do more if it were written twice.
  bool hasEffects(const Tokens& tokens, Range range) const;
  // Whether a plain call of this name may mean one of the text's own functions.
  bool hasFunction(const std::string& name) const;

  std::vector<Declaration> qualified;  // Those that are `static`, `const` or the like.
  std::multimap<std::string, Function> functions;
  std::map<std::string, NumberType> constants;
  std::set<std::string> matrixTypes;             // that a typedef has named
  std::map<std::string, std::string> resources;  // with the name of each one's type
  std::set<size_t> angleBrackets;                // that hold the arguments of a type

 private:
  size_t noteFunction(const Tokens& tokens, size_t name, bool isMethod);
  void noteQualified(const Tokens& tokens, size_t first, bool isLocal);
  void noteResources(const Tokens& tokens, size_t type);

  std::set<std::string> lasting_;  // the variables that keep their values from call to call
};

}  // namespace compiler
