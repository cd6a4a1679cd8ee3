#include "compiler/hlsl/expressions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "compiler/hlsl/instructions.hpp"
#include "compiler/hlsl/intrinsics.hpp"
#include "compiler/request.hpp"

namespace compiler {
namespace {

class ExpressionCorrector {
 public:
  ExpressionCorrector(Tokens& tokens, const Symbols& symbols)
      : tokens_(tokens), symbols_(symbols) {}

  // Each pass goes backwards, and the later ones wrap what the earlier ones have made.
  std::string correct() {
    using Self = ExpressionCorrector;
    for (const auto pass : {&Self::correctLiteral, &Self::correctSwizzle, &Self::correctCallOrCast,
                            &Self::correctRemainder, &Self::correctComparison,
                            &Self::correctAssignment, &Self::correctMethod}) {
      for (size_t at = tokens_.size(); at-- > 0;) (this->*pass)(at);
    }
    return fmt::to_string(fmt::join(helpers_, " "));
  }

 private:
  // glslang takes a literal that is too large for an int as a negative one.
  void correctLiteral(size_t at) {
    const std::string& text = tokens_[at].text;
    if (!tokens_[at].isNumber()) return;
    // The preprocessor has dropped a sign from this.
    if (text == "1.INF") return tokens_.replace(at, "1.#INF");
    // The preprocessor has taken the point of `0.xxx` for part of the number.
    if (text.ends_with('.') && tokens_[at + 1].isName())
      return tokens_.replace(at, "(" + text.substr(0, text.size() - 1) + ").");
    char* suffix = nullptr;
    const uint64_t value = std::strtoull(text.c_str(), &suffix, 0);
    const uint64_t lowest = tokens_[at - 1] == "-" ? 0x80000001 : 0x80000000;
    if (*suffix == '\0' && value >= lowest && value <= UINT32_MAX) tokens_.replace(at, text + "u");
  }

  bool hasEffects(Range range) const { return symbols_.hasEffects(tokens_, range); }

  bool mustStayConstant(size_t at) const {
    return std::ranges::any_of(symbols_.qualified, [&](const Declaration& each) {
      return each.type.first < at && at < each.end && isIntegerConstant(tokens_, each);
    });
  }

  // glslang can write a swizzle of a matrix, as in m._m03_m13, but not read one.
  void correctSwizzle(size_t at) {
    static const std::regex swizzle("(_m[0-3][0-3]){2,4}|(_[1-4][1-4]){2,4}");
    const std::string& text = tokens_[at].text;
    if (tokens_[at - 1] != "." || tokens_[at + 1] == "=" || !std::regex_match(text, swizzle))
      return;
    const Range matrix = operandBefore(tokens_, at - 1);
    if (hasEffects(matrix)) return;
    const size_t length = text[1] == 'm' ? 4 : 3;
    std::string components = text.substr(0, length);
    for (size_t i = length; i < text.size(); i += length)
      components += fmt::format(", {}.{}", tokens_.textOf(matrix), text.substr(i, length));
    tokens_.replace(at, components);
    tokens_.wrap({matrix.first, at + 1}, fmt::format(" float{}(", text.size() / length), ")");
  }

  void correctCallOrCast(size_t at) {
    const Token& name = tokens_[at];
    const std::optional<NumberType> type = numberTypeOf(name);
    if (type && type->rows > 1 && type->columns > 1) return correctMatrix(at, *type);
    if (type && type->scalar == "uint") return correctUnsignedCast(at);
    const Token& before = tokens_[at - 1];
    const bool isDefinition = before.isName() && !before.isOneOf({"return", "else", "do"});
    if (!name.isName() || tokens_[at + 1] != "(" || isDefinition ||
        tokens_.partnerOf(at + 1) == tokens_.size())
      return;
    const std::vector<Range> arguments = tokens_.argumentsAt(at + 1);
    refuseLostEffects(at, arguments);
    if (before != ".") correctCall(at, arguments);
  }

  void refuseLostEffects(size_t at, const std::vector<Range>& arguments) const {
    const auto typeAt = [&](size_t name) {
      const auto found = symbols_.resources.find(tokens_[name].text);
      return found == symbols_.resources.end() ? std::string() : found->second;
    };
    const bool loadsTexel =
        tokens_[at] == "Load" && tokens_[at - 1] == "." &&
        typeAt(operandBefore(tokens_, at - 1).first).find("Texture") != std::string::npos;
    if (loadsTexel && hasEffects({at + 1, tokens_.partnerOf(at + 1)}))
      throw Refusal(tokens_.placeOf(at),
                    "glslang would evaluate this place twice; put it into a variable first");
    for (auto [each, end] = symbols_.functions.equal_range(tokens_[at].text); each != end; ++each) {
      for (const size_t i : each->second.inouts) {
        const std::string type = i < arguments.size() && tokens_[arguments[i].end - 1] == "]"
                                     ? typeAt(arguments[i].first)
                                     : "";
        if (type.starts_with("RWTexture") || type == "RWBuffer")
          throw Refusal(tokens_.placeOf(at),
                        "glslang would not store a texel that is an `inout` argument; pass a "
                        "variable, and store that");
      }
    }
  }

  void correctCall(size_t at, const std::vector<Range>& arguments) {
    const Token& name = tokens_[at];
    const bool isUsers = symbols_.hasFunction(name.text);
    if (!isUsers && name.isOneOf({"msad4", "noise", "abort", "errorf"}))
      throw Refusal(tokens_.placeOf(at), "glslang lacks " + name.text +
                                             "(); write it out, or give DXC as the `compiler`");
    // To convert the only argument, glslang would take a call or a constructor for a list of
    // several.
    if (arguments.size() == 1 && convertsItsArgument(name) &&
        tokens_.has(arguments[0], [](const Token& each) { return each == "("; }))
      tokens_.wrap(arguments[0], "(", ") * 1");
    if (const std::string overloads = overloadsOf(name.text);
        !overloads.empty() && !isUsers && !mustStayConstant(at)) {
      helpers_.insert(overloads);
      return tokens_.replace(at, "pyro_" + name.text);
    }
    const std::vector<std::string> parts = expansionOf(name.text, arguments.size());
    // An expansion that still makes the call is right for an overload of the user's too.
    if (parts.empty() || (isUsers && parts.front().find(name.text + "(") == std::string::npos))
      return;
    if (parts.back().find("pyro_unused") != std::string::npos)
      helpers_.insert("static uint pyro_unused;");
    tokens_.replace(at, "");
    tokens_.replace(at + 1, parts.front());
    for (size_t i = 0; i < arguments.size(); ++i) tokens_.replace(arguments[i].end, parts[i + 1]);
  }

  void correctMatrix(size_t at, const NumberType& type) {
    // glslang would fold `*` of two constant matrices into their product.
    if (tokens_[at + 1] == "(") return hideConstant({at, tokens_.partnerOf(at + 1) + 1});
    if (!isMatrixCast(tokens_, at)) return;
    tokens_.wrap(operandFrom(tokens_, at + 2), " pyro_" + tokens_[at].text + "(", ")");
    tokens_.erase({at - 1, at + 2});
    helpers_.insert(conversionsTo(type));
  }

  // glslang cannot work out the remainder of two float constants.
  void correctRemainder(size_t at) {
    if (tokens_[at] != "%") return;
    const Range right = operandFrom(tokens_, at + 1);
    size_t first = operandBefore(tokens_, at).first;
    while (tokens_[first - 1].isOneOf({"*", "/", "%", ")"}) && first <= at) {
      first = tokens_[first - 1] == ")" ? tokens_.partnerOf(first - 1)
                                        : operandBefore(tokens_, first - 1).first;
    }
    const bool isCastToInteger = tokens_[first] == "(" &&
                                 tokens_[first + 1].isOneOf({"int", "uint"}) &&
                                 operandFrom(tokens_, first).end == at;
    if (hasFloat({isCastToInteger ? at : first, right.end})) hideConstant(right);
  }

  // It would also fold a cast of a negative float to a uint as C does.
  void correctUnsignedCast(size_t at) {
    const bool isCast = tokens_[at - 1] == "(" && tokens_[at + 1] == ")";
    if ((!isCast && tokens_[at + 1] != "(") || mustStayConstant(at)) return;
    if (!isCast) {
      for (const Range each : tokens_.argumentsAt(at + 1)) {
        if (tokens_[each.first] == "-" && hasFloat(each)) hideConstant(each);
      }
      return;
    }
    const Range operand = operandFrom(tokens_, at + 2);
    if (hasFloat(operand) && tokens_.has(operand, [](const Token& each) { return each == "-"; }))
      hideConstant(operand);
  }

  // And it would compare only the first components of two constant vectors.
  void correctComparison(size_t at) {
    if (!tokens_[at].isOneOf({"<", ">", "<=", ">="}) || symbols_.angleBrackets.contains(at)) return;
    const std::initializer_list<std::string_view> limits{"",  ";",  "{",  "}", "=", "?",
                                                         ":", "&&", "||", ",", "(", "["};
    size_t first = at;
    while (first <= at && !tokens_[first - 1].isOneOf(limits))
      first = tokens_[first - 1].isOneOf({")", "]"}) ? tokens_.partnerOf(first - 1) : first - 1;
    for (const size_t end = tokens_.find(at, {";", "{", "=", "?", ":", "&&", "||", ","});
         first < end; ++first) {
      const bool isComponent = tokens_[first + 1] == "." && tokens_[first + 2].text.size() == 1;
      if (!isComponent && tokens_[first - 1] != "." && typeNamedBy(tokens_[first]).rows > 1)
        return hideConstant(operandFrom(tokens_, at + 1));
    }
  }

  // To glslang, what follows a comma is no constant.
  void hideConstant(Range range) { tokens_.wrap(range, "(0, ", ")"); }

  // The type that the token is, or that of the constant which it names. Otherwise it is int.
  NumberType typeNamedBy(const Token& token) const {
    const auto constant = symbols_.constants.find(token.text);
    return constant != symbols_.constants.end() ? constant->second
                                                : numberTypeOf(token).value_or(NumberType{"int"});
  }

  bool hasFloat(Range range) const {
    return tokens_.has(range, [&](const Token& each) {
      return each.isFloatLiteral() || typeNamedBy(each).isFloat();
    });
  }

  // In `i *= 0.5`, glslang would convert the 0.5 to the type of i before it multiplies.
  void correctAssignment(size_t at) {
    if (!tokens_[at].isOneOf({"+=", "-=", "*=", "/=", "%=", "|=", "&=", "^="})) return;
    const Range target = operandBefore(tokens_, at);
    if (hasEffects(target)) return;
    size_t end = at;
    for (int open = 0; open >= 0;) {
      end = tokens_.find(end + 1, {";", ",", "?", ":"});
      open = tokens_[end] == "?" ? open + 1 : tokens_[end] == ":" ? open - 1 : -1;
    }
    const char sign = tokens_[at].text[0];
    if (!hasEffects({at + 1, end})) {
      tokens_.replace(at, fmt::format("= {} {}", tokens_.textOf(target), sign));
      tokens_.wrap({at + 1, end}, "(", ")");
    } else if (sign != '/' && sign != '%') {
      // The right side may change the target, so it must come first.
      tokens_.replace(at, "=");
      tokens_.wrap({at + 1, end}, sign == '-' ? "-(" : "(",
                   fmt::format(") {} {}", sign == '-' ? '+' : sign, tokens_.textOf(target)));
    }
  }

  // Each of these calls is a statement, which becomes a block.
  void correctMethod(size_t at) {
    if (tokens_[at - 1] != "." || tokens_[at + 1] != "(") return;
    const Token& method = tokens_[at];
    const Range object = operandBefore(tokens_, at - 1);
    const auto buffer = symbols_.resources.find(tokens_[object.first].text);
    const size_t end = tokens_.partnerOf(at + 1) + 1;
    if (buffer == symbols_.resources.end() || tokens_[end] != ";" ||
        !(buffer->second.ends_with("ByteAddressBuffer") ||
          buffer->second.ends_with("StructuredBuffer")))
      return;
    std::vector<std::string> arguments;
    for (const Range each : tokens_.argumentsAt(at + 1)) arguments.push_back(tokens_.textOf(each));
    const bool hasBytes = buffer->second.ends_with("ByteAddressBuffer");
    const std::string call = tokens_.textOf({object.first, at + 1});
    std::string block;
    if (method == "GetDimensions" && arguments.size() == 1 && hasBytes) {
      block =
          fmt::format("uint pyro_words; {}(pyro_words); {} = 4 * pyro_words;", call, arguments[0]);
    } else if (method == "GetDimensions" && arguments.size() == 2) {
      block =
          fmt::format("uint pyro_count, {0}; {1}(pyro_count, {0}); {2} = pyro_count; {3} = {0};",
                      strideVariable, call, arguments[0], arguments[1]);
    } else if (method.isOneOf({"Store", "Store2", "Store3", "Store4"}) && arguments.size() == 2) {
      // glslang evaluates the value once for each of its words.
      block = fmt::format("uint pyro_at = {}; uint{} pyro_words = {}; {}(pyro_at, pyro_words);",
                          arguments[0], method.text.substr(5), arguments[1], call);
    } else {
      return;
    }
    tokens_.erase({object.first, end + 1});
    tokens_.replace(object.first, "{" + block + "}");
  }

  Tokens& tokens_;
  const Symbols& symbols_;
  std::set<std::string> helpers_;
};

}  // namespace

std::string correctExpressions(Tokens& tokens, const Symbols& symbols) {
  return ExpressionCorrector(tokens, symbols).correct();
}

}  // namespace compiler
