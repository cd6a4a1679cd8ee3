#include "compiler/hlsl/declarations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/hlsl/intrinsics.hpp"
#include "compiler/request.hpp"

namespace compiler {
namespace {

class DeclarationCorrector {
 public:
  DeclarationCorrector(Tokens& tokens, const Symbols& symbols, size_t entryBody)
      : tokens_(tokens), symbols_(symbols), entryBody_(entryBody) {}

  void correct(const Declaration& declared) {
    const bool isStatic = has(declared, "static");
    const bool isConst = has(declared, "const");
    const bool isInitialized = std::ranges::any_of(declared.variables, hasInitializer);
    const bool hasConstantValues = std::ranges::all_of(
        declared.variables, [&](const auto& each) { return hasOnlyConstants(each.initializer); });
    const bool isConstant = isConst && isInitialized && hasConstantValues;
    // Globals are initialized in their order.
    const bool followsDeferred = !deferred_.empty();
    for (const Declaration::Variable& each : declared.variables) {
      if (isConstant) constants_.insert(tokens_[each.name].text);
    }
    if (declared.isLocal && isStatic && isInitialized && !isConstant)
      return initializeOnce(declared);
    if (!declared.isLocal && (isStatic || isConst) && isInitialized &&
        (needsFunctions(declared) || (followsDeferred && !hasConstantValues)))
      return initializeAtEntry(declared);
    // Such a global is a uniform, and glslang would take it for a constant 0.
    if (!declared.isLocal && !isStatic && !isInitialized) return requalify(declared, "");
    // glslang would fold `*` of two constant matrices into their product.
    const auto isMatrix = [&](const Token& each) {
      return isMatrixType(each) || symbols_.matrixTypes.contains(each.text);
    };
    if (isInitialized && tokens_.has(declared.type, isMatrix))
      requalify(declared, declared.isLocal || isStatic ? "" : "static");
  }

 private:
  static bool hasInitializer(const Declaration::Variable& variable) {
    return variable.initializer.first < variable.initializer.end;
  }

  bool has(const Declaration& declared, std::string_view qualifier) const {
    return tokens_.has(declared.type, [&](const Token& each) { return each == qualifier; });
  }

  bool hasOnlyConstants(Range range) const {
    for (size_t at = range.first; at < range.end; ++at) {
      const Token& token = tokens_[at];
      if (token.isName() && tokens_[at + 1] != "(" && tokens_[at - 1] != "." &&
          !token.isOneOf({"true", "false"}) && !numberTypeOf(token) &&
          !constants_.contains(token.text))
        return false;
    }
    return true;
  }

  // Puts another word in place of `const`.
  void requalify(const Declaration& declared, const std::string& word) {
    for (size_t at = declared.type.first; at < declared.type.end; ++at) {
      if (tokens_[at] == "const") tokens_.replace(at, word);
    }
  }

  // Whether an initializer calls a function, or reads a variable whose initializer does.
  bool needsFunctions(const Declaration& declared) const {
    for (size_t at = declared.type.end; at < declared.end; ++at) {
      const std::string& name = tokens_[at].text;
      const bool isFunction = (tokens_[at - 1] == "." ? symbols_.functions.contains(name)
                                                      : symbols_.hasFunction(name)) ||
                              (!overloadsOf(name).empty() && !isIntegerConstant(tokens_, declared));
      if ((isFunction && tokens_[at + 1] == "(") || isMatrixCast(tokens_, at) ||
          deferred_.contains(name))
        return true;
    }
    return false;
  }

  // glslang crashes on a function that only the initializer of a global calls.
  void initializeAtEntry(const Declaration& declared) {
    for (const Declaration::Variable& each : declared.variables)
      deferred_.insert(tokens_[each.name].text);
    const std::string call = fmt::format("pyro_set{}()", declared.end);
    tokens_.wrap({declared.end, declared.end + 1}, "",
                 fmt::format("void {} {{ {} }}", call, takeInitializers(declared)));
    requalify(declared, has(declared, "static") ? "" : "static");
    if (declared.end < entryBody_) tokens_.wrap({entryBody_, entryBody_ + 1}, "", call + ";");
  }

  // glslang would initialize a static local in every call.
  void initializeOnce(const Declaration& declared) {
    tokens_.wrap(
        {declared.end, declared.end + 1}, "",
        fmt::format("static bool pyro_set{0}; if (!pyro_set{0}) {{ pyro_set{0} = true; {1} }}",
                    declared.end, takeInitializers(declared)));
  }

  // Removes them, and returns statements that have their effect.
  std::string takeInitializers(const Declaration& declared) {
    requalify(declared, "");
    std::string type;
    for (size_t at = declared.type.first; at < declared.type.end; ++at) {
      if (tokens_[at] != "static") type += tokens_.textOf({at, at + 1}) + " ";
    }
    std::string assignments;
    for (const Declaration::Variable& each : declared.variables) {
      if (!hasInitializer(each)) continue;
      if (tokens_[each.name + 1] == "[" && tokens_[each.name + 2] == "]")
        throw Refusal(tokens_.placeOf(each.name),
                      "glslang needs the length of this static array; state it");
      assignments += fmt::format("{{ {} pyro_first{} = {}; {} = pyro_first; }}", type,
                                 tokens_.textOf({each.name + 1, each.declarator.end}),
                                 tokens_.textOf(each.initializer), tokens_[each.name].text);
      tokens_.erase({each.declarator.end, each.initializer.end});
    }
    return assignments;
  }

  Tokens& tokens_;
  const Symbols& symbols_;
  size_t entryBody_;
  std::set<std::string> constants_;
  std::set<std::string> deferred_;  // the globals that the entry point initializes
};

// The lengths of the array that is named at `name`, with 0 for one that is open or is no literal.
std::vector<size_t> lengthsOf(const Tokens& tokens, size_t name) {
  std::vector<size_t> lengths;
  for (size_t at = name + 1; tokens[at] == "["; at = tokens.partnerOf(at) + 1)
    lengths.push_back(tokens[at + 2] == "]" ? std::strtoul(tokens[at + 1].text.c_str(), nullptr, 0)
                                            : 0);
  return lengths;
}

// Direct3D fills an array from one flat list of numbers, and glslang needs the inner braces.
void braceFlatLists(Tokens& tokens) {
  for (size_t at = 0; at < tokens.size(); ++at) {
    const std::optional<NumberType> type = numberTypeOf(tokens[at]);
    if (!type || !tokens[at + 1].isName() || tokens[at + 2] != "[") continue;
    const size_t open = tokens.find(at + 2, {"=", ";", ","}) + 1;
    if (tokens[open - 1] != "=" || tokens[open] != "{") continue;
    const std::vector<Range> items = tokens.argumentsAt(open);
    const std::vector<size_t> lengths = lengthsOf(tokens, at + 1);
    // The numbers in one element, and then in each array around it but the outermost.
    std::vector<size_t> sizes{
        static_cast<size_t>(std::max(type->rows, 1) * std::max(type->columns, 1))};
    for (size_t i = lengths.size(); i-- > 1;) sizes.push_back(sizes.back() * lengths[i]);
    const auto mayBeMore = [](const Token& each) { return each.isName() || each == "{"; };
    const bool isFlat = items.size() == lengths.front() * sizes.back() ||
                        !tokens.has({open + 1, tokens.partnerOf(open)}, mayBeMore);
    if (!isFlat || sizes.back() == 0 || items.size() % sizes.back() != 0) continue;
    for (const size_t size : sizes) {
      for (size_t i = 0; size > 1 && i < items.size(); i += size)
        tokens.wrap({items[i].first, items[i + size - 1].end}, "{", "}");
    }
  }
}

// glslang moves a member that lies before the one that was declared before it.
PackOffsets takePackOffsets(Tokens& tokens) {
  PackOffsets offsets;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const std::string& row = tokens[at + 2].text;
    if (tokens[at] != "packoffset" || tokens[at - 1] != ":" || !row.starts_with('c')) continue;
    const size_t lane =
        tokens[at + 3] == "." ? std::string_view("xyzwrgba").find(tokens[at + 4].text) % 4 : 0;
    offsets[tokens[operandBefore(tokens, at - 1).first].text] =
        static_cast<uint32_t>(16 * std::strtoul(&row[1], nullptr, 10) + 4 * lane);
    tokens.erase({at - 1, tokens.partnerOf(at + 1) + 1});
  }
  return offsets;
}

}  // namespace

PackOffsets correctDeclarations(Tokens& tokens, const Symbols& symbols, const std::string& entry) {
  braceFlatLists(tokens);
  size_t entryBody = 0;
  for (const auto& [name, function] : symbols.functions) {
    if (name == entry && !function.isMethod) entryBody = function.body;
  }
  DeclarationCorrector corrector(tokens, symbols, entryBody);
  for (const Declaration& declared : symbols.qualified) corrector.correct(declared);
  return takePackOffsets(tokens);
}

bool hoistLoopVariable(Tokens& tokens, const std::string& name) {
  bool hasAny = false;
  for (size_t loop = 0; loop < tokens.size(); ++loop) {
    if (tokens[loop] != "for" || !tokens[loop + 2].isName() || tokens[loop + 3] != name) continue;
    const size_t body = tokens.find(loop + 1, {"{", ";"});
    const size_t last = tokens[body] == "{" ? tokens.partnerOf(body) : body;
    const size_t endOfBlock = tokens.find(last + 1, {});
    size_t next = last;
    while (next < endOfBlock && (tokens[next] != name || tokens[next - 1] == ".")) ++next;
    const bool isDeclaredAgain =
        tokens[next - 1].isName() && !tokens[next - 1].isOneOf({"return", "else"});
    size_t first = loop;
    while (tokens[first - 1] == "]") first = tokens.partnerOf(first - 1);
    if (next >= endOfBlock || isDeclaredAgain || !tokens[first - 1].isOneOf({";", "{", "}"}))
      continue;
    const Range declaration{loop + 2, tokens.find(loop + 2, {";"})};
    tokens.wrap({first, first + 1}, tokens.textOf(declaration) + "; ", "");
    tokens.erase(declaration);
    hasAny = true;
  }
  return hasAny;
}

}  // namespace compiler
