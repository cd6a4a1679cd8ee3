#include "custom/expression.hpp"

#include <fmt/format.h>
#include <muParser.h>
#include <cfenv>
#include <cmath>

#include "base/scope_exit.hpp"
#include "base/text.hpp"

namespace pyro::custom {

struct Parameters::Parser : mu::Parser {
  Parser() {
    // Folding constants would divide by zero in the branch that is not taken.
    EnableOptimizer(false);
    DefineOprt(
        "%", [](double a, double b) { return std::fmod(a, b); }, mu::prMUL_DIV);
    DefineInfixOprt("!", [](double a) { return a == 0 ? 1.0 : 0.0; });
    DefineFun(
        "ceil", +[](double a) { return std::ceil(a); });
    DefineFun(
        "floor", +[](double a) { return std::floor(a); });
    // The library's own divides two logarithms, and misses some powers of two.
    DefineFun(
        "log2", +[](double a) { return std::log2(a); });
  }

  void forget() {
    ClearConst();
    InitConst();
  }
};

namespace {

// What `null` stands for within the braces of a define.
constexpr double nullNumber = -0x1.234p-1000;

// As in C, 2 <= x <= 10 would compare the 0 or 1 of the first comparison with 10.
bool chainsComparisons(std::string_view text) {
  std::string last(1,
                   ' ');  // for each open bracket, the kind of comparison since its last operator
  for (size_t at = 0; at < text.size(); ++at) {
    const char sign = text[at];
    if (sign == '(') last += ' ';
    if (sign == ')' && last.size() > 1) last.pop_back();
    if (std::string_view("&|?:,").find(sign) != std::string::npos) last.back() = ' ';
    const bool isDouble = text.substr(at + 1).starts_with('=');
    const char kind = sign == '<' || sign == '>'                 ? '<'
                      : (sign == '=' || sign == '!') && isDouble ? '='
                                                                 : ' ';
    if (kind == ' ') continue;
    if (std::exchange(last.back(), kind) == kind) return true;
    at += isDouble ? 1 : 0;
  }
  return false;
}

}  // namespace

Parameters::Parameters(const Node& values) : parser_(std::make_unique<Parser>()) {
  for (const auto& [name, value] : values.object()) {
    const auto* text = value.get_ptr<const std::string*>();
    if (text && isIdentifier(*text) && !numbers_.contains(*text)) {
      defines_[name] = *text;
      continue;
    }
    const double number = valueOf(values.member(name));
    setIndex(name, number);
    defines_[name] = oneLine(value.is_number_integer() ? value : Json(number));
  }
}

Parameters::~Parameters() = default;

double Parameters::valueOf(const Node& node) const {
  if (node.value().is_boolean()) return node.value() == true ? 1 : 0;
  if (!node.value().is_string()) return node.value().get<double>();
  return evaluate(node.value().get_ref<const std::string&>(), node);
}

double Parameters::within(const Node& node, double lowest, double highest) const {
  const double value = valueOf(node);
  if (value < lowest || value > highest)
    node.fail(fmt::format("it comes to {}; expected {} to {}", oneLine(value), oneLine(lowest),
                          oneLine(highest)));
  return value;
}

uint64_t Parameters::whole(const Node& node, double lowest, double highest) const {
  const double value = within(node, lowest, highest);
  if (value != std::floor(value))
    node.fail(fmt::format("it comes to {}; expected a whole number, which ceil() or floor() gives",
                          value));
  return static_cast<uint64_t>(value);
}

std::optional<std::string> Parameters::defineOf(const Node& node) {
  if (node.value().is_null()) return std::nullopt;
  if (!node.value().is_string())
    return oneLine(node.value().is_boolean() ? Json(valueOf(node)) : node.value());
  setIndex("null", nullNumber);
  const ScopeExit dropNull([&] { dropIndex("null"); });
  std::string text;
  for (std::string_view rest = node.value().get_ref<const std::string&>(); !rest.empty();) {
    if (!rest.starts_with('{') || rest.starts_with("{{")) {
      text += rest.front();
      rest.remove_prefix(rest.starts_with("{{") || rest.starts_with("}}") ? 2 : 1);
      continue;
    }
    const size_t end = rest.find_first_of("};");
    if (end == std::string::npos || rest[end] != '}')
      node.fail("braces hold an expression; for the braces themselves, write {{ and }}");
    const std::string inner(trimmed(rest.substr(1, end - 1)));
    rest.remove_prefix(end + 1);
    const double value = defines_.contains(inner) ? 0 : evaluate(inner, node);
    if (value == nullNumber) return std::nullopt;
    text += defines_.contains(inner) ? defines_.at(inner) : oneLine(value);
  }
  return text;
}

void Parameters::setIndex(const std::string& name, double value) {
  parser_->DefineConst(name, numbers_[name] = value);
}

void Parameters::dropIndex(const std::string& name) {
  numbers_.erase(name);
  parser_->forget();
  for (const auto& [other, value] : numbers_) parser_->DefineConst(other, value);
}

double Parameters::evaluate(const std::string& text, const Node& node) const {
  const auto fail = [&](std::string_view cause) {
    node.fail(fmt::format("in \"{}\", {}", text, cause));
  };
  if (chainsComparisons(text)) fail("comparisons do not chain; write a < b && b < c");
  double value = 0;
  std::feclearexcept(FE_ALL_EXCEPT);
  try {
    parser_->SetExpr(text);
    value = parser_->Eval();
  } catch (const mu::ParserError& error) {
    const std::string word =
        error.GetToken().substr(0, error.GetToken().find_first_of(" +-*/%^()<>=!&|?:,"));
    if (error.GetCode() != mu::ecUNASSIGNABLE_TOKEN || !isIdentifier(word))
      fail(validUtf8(error.GetMsg()));
    std::vector<std::string> names;
    for (const auto& each : numbers_) names.push_back(each.first);
    fail(fmt::format("{} is no parameter with a number{}; those are: {}", word,
                     suggestion(word, names), join(names)));
  }
  // The flags also show a division whose result a comparison has hidden.
  if (std::fetestexcept(FE_DIVBYZERO | FE_INVALID) != 0 || !std::isfinite(value))
    fail("there is a division by zero, or another result that is no number");
  if (parser_->GetNumResults() != 1) fail("there is more than one expression");
  return value;
}

}  // namespace pyro::custom
