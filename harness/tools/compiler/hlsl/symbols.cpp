#include "compiler/hlsl/symbols.hpp"

#include <algorithm>

namespace compiler {
namespace {

bool assigns(const Token& token) {
  return token.isOneOf({"++", "--"}) ||
         (token.text.ends_with('=') && !token.isOneOf({"==", "!=", "<=", ">="}));
}

bool changesAResource(const Token& token) {
  return token.text.starts_with("Interlocked") ||
         token.isOneOf({"IncrementCounter", "DecrementCounter", "Consume", "Append"});
}

bool isResourceType(const Token& token) {
  const std::string_view name =
      std::string_view(token.text).substr(token.text.starts_with("RW") ? 2 : 0);
  return name == "Buffer" || name.ends_with("StructuredBuffer") || name == "ByteAddressBuffer" ||
         name == "ConstantBuffer" ||
         std::ranges::any_of(std::array{"Texture1D", "Texture2D", "Texture3D", "TextureCube"},
                             [&](const char* each) { return name.starts_with(each); });
}

}  // namespace

Symbols::Symbols(const Tokens& tokens) {
  size_t endOfFunction = 0;
  size_t endOfStruct = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    const bool isLocal = at < endOfFunction;
    if (token.isOneOf({"struct", "class"}) && tokens[at + 2] == "{")
      endOfStruct = std::max(endOfStruct, tokens.partnerOf(at + 2));
    if (token == "typedef" && isMatrixType(tokens[at + 1])) matrixTypes.insert(tokens[at + 2].text);
    if (!isLocal && token.isName() && tokens[at + 1] == "(" &&
        (tokens[at - 1].isName() || tokens[at - 1] == ">"))
      endOfFunction = noteFunction(tokens, at, at < endOfStruct);
    if (isQualifier(token) && tokens[at - 1].isOneOf({"", ";", "{", "}", "]", ":"}))
      noteQualified(tokens, at, isLocal);
    if (isResourceType(token)) noteResources(tokens, at);
    if ((isResourceType(token) || token.isOneOf({"vector", "matrix"})) && tokens[at + 1] == "<")
      angleBrackets.insert({at + 1, endOfType(tokens, at) - 1});
  }
}

// It returns the function's last token.
size_t Symbols::noteFunction(const Tokens& tokens, size_t name, bool isMethod) {
  Function function{tokens.find(name, {"{", ";"}), isMethod, {}, false};
  const std::vector<Range> parameters = tokens.argumentsAt(name + 1);
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (tokens.has(parameters[i], [](const Token& each) { return each == "inout"; }))
      function.inouts.insert(i);
  }
  const size_t last =
      tokens[function.body] == "{" ? tokens.partnerOf(function.body) : function.body;
  function.hasEffects = !function.inouts.empty();
  for (size_t at = function.body; at < last && !function.hasEffects; ++at) {
    const Token& token = tokens[at];
    const size_t end = lasting_.contains(token.text) || resources.contains(token.text)
                           ? operandFrom(tokens, at).end
                           : at;
    const bool isChanged = end > at && (assigns(tokens[end]) || assigns(tokens[end - 1]) ||
                                        tokens[at - 1].isOneOf({"++", "--"}));
    function.hasEffects = isChanged || (token == "static" && tokens[at + 1] != "const") ||
                          (token.isName() && hasEffects(tokens, {at, at + 1})) ||
                          (isMethod && assigns(token));
  }
  functions.emplace(tokens[name].text, function);
  return last;
}

void Symbols::noteQualified(const Tokens& tokens, size_t first, bool isLocal) {
  const std::optional<Declaration> declared = declarationAt(tokens, first, isLocal);
  if (!declared) return;
  qualified.push_back(*declared);
  const bool isConst =
      tokens.has(declared->type, [](const Token& each) { return each == "const"; });
  const std::optional<NumberType> type = numberTypeOf(tokens[declared->type.end - 1]);
  for (const Declaration::Variable& variable : declared->variables) {
    const std::string& name = tokens[variable.name].text;
    if (!isConst && !isLocal) lasting_.insert(name);
    // An integer may have to stay a constant, so it takes the place of any other of its name.
    if (isConst && type && (!type->isFloat() || !constants.contains(name))) constants[name] = *type;
  }
}

void Symbols::noteResources(const Tokens& tokens, size_t type) {
  for (size_t at = endOfType(tokens, type); tokens[at].isName();) {
    resources[tokens[at].text] = tokens[type].text;
    at = tokens.find(at, {",", ";"});
    // A comma may also lead to the next parameter of a function.
    if (tokens[at++] != "," || !tokens[at + 1].isOneOf({",", ";", ":", "["})) break;
  }
}

bool Symbols::hasEffects(const Tokens& tokens, Range range) const {
  return tokens.has(range, [&](const Token& token) {
    const auto [first, end] = functions.equal_range(token.text);
    return assigns(token) || changesAResource(token) ||
           std::any_of(first, end, [](const auto& each) { return each.second.hasEffects; });
  });
}

bool Symbols::hasFunction(const std::string& name) const {
  const auto [first, end] = functions.equal_range(name);
  return std::any_of(first, end, [](const auto& each) { return !each.second.isMethod; });
}

}  // namespace compiler
