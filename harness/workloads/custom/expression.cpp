#include "custom/expression.hpp"

#include <fmt/format.h>
#include <muParser.h>
#include <cfenv>
#include <cmath>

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
  }
};

bool isIdentifier(std::string_view text) {
  const auto isLetter = [](unsigned char each) {
    return each < 0x80 && (std::isalnum(each) != 0 || each == '_');
  };
  constexpr size_t longest = 64;
  return !text.empty() && text.size() <= longest && std::ranges::all_of(text, isLetter) &&
         (text[0] < '0' || text[0] > '9');
}

Parameters::Parameters(const Node& values) : parser_(std::make_unique<Parser>()) {
  for (const auto& [name, value] : values.object()) {
    const auto* text = value.get_ptr<const std::string*>();
    if (text && isIdentifier(*text) && std::ranges::count(numeric_, *text) == 0) {
      defines_[name] = *text;
      continue;
    }
    const double number = valueOf(values.member(name));
    parser_->DefineConst(name, number);
    numeric_.push_back(name);
    defines_[name] = oneLine(number);
  }
}

Parameters::~Parameters() = default;

double Parameters::valueOf(const Node& node) const {
  if (node.value().is_boolean()) return node.value() == true ? 1 : 0;
  if (!node.value().is_string()) return node.value().get<double>();
  const auto& text = node.value().get_ref<const std::string&>();
  const auto fail = [&](std::string_view cause) {
    node.fail(fmt::format("in \"{}\", {}", text, cause));
  };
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
    fail(fmt::format("{} is no parameter with a number{}; those are: {}", word,
                     suggestion(word, numeric_), join(numeric_)));
  }
  // The flags also show a division whose result a comparison has hidden.
  if (std::fetestexcept(FE_DIVBYZERO | FE_INVALID) != 0 || !std::isfinite(value))
    fail("there is a division by zero, or another result that is no number");
  if (parser_->GetNumResults() != 1) fail("there is more than one expression");
  return value;
}

}  // namespace pyro::custom
