#include "compiler/hlsl/intrinsics.hpp"

#include <fmt/format.h>

namespace compiler {
namespace {

struct Overload {
  std::string_view function;
  std::vector<std::string_view> scalars;
  // {T} stands for each scalar and vector type of those scalars, and {N} for its size, which is
  // empty for a scalar.
  std::string_view definition;
};

const std::vector<Overload>& overloads() {
  static const std::vector<Overload> all{
      {"sign", {"float", "int"}, "int{N} pyro_sign({T} x) {{ return (int{N})sign(x); }}"},
      {"sign", {"uint"}, "int{N} pyro_sign({T} x) {{ return (int{N})(x != 0u); }}"},
      {"WaveActiveAllEqual",
       {"float", "int", "uint"},
       "bool{N} pyro_WaveActiveAllEqual({T} x) {{ return WaveActiveMin(x) == WaveActiveMax(x); }}"},
      // glslang would evaluate the arguments of these more than once.
      {"sincos", {"float"}, "void pyro_sincos({T} x, out {T} s, out {T} c) {{ sincos(x, s, c); }}"},
      {"f16tof32", {"uint"}, "float{N} pyro_f16tof32({T} x) {{ return f16tof32(x); }}"},
      {"f32tof16", {"float"}, "uint{N} pyro_f32tof16({T} x) {{ return f32tof16(x); }}"},
      {"dst", {""}, "float4 pyro_dst(float4 a, float4 b) {{ return dst(a, b); }}"},
      {"lit",
       {""},
       "float4 pyro_lit(float l, float h, float m) {{ return float4(1, max(l, 0), l < 0 || h < 0 ? "
       "0 : pow(h, m), 1); }}"},
  };
  return all;
}

}  // namespace

std::vector<std::string> expansionOf(const std::string& function, size_t arguments) {
  static const std::multimap<std::string, std::vector<std::string>> expansions{
      // The two factors mark a true product of matrices for instructions.cpp, which removes them.
      {"mul", {"(mul(", ",", ") * -1 * -1)"}},
      // glslang folds these wrongly if their arguments are constants, and a comma hides a constant.
      {"all", {"all((0, ", "))"}},
      {"any", {"any((0, ", "))"}},
      {"dot", {"dot((0, ", "),", ")"}},
      {"fmod", {"fmod((0, ", "),", ")"}},
      // It lacks these, at least for some types.
      {"mad", {"((", ") * (", ") + (", "))"}},
      {"ldexp", {"((", ") * exp2(", "))"}},
      {"select", {"((", ") ? (", ") : (", "))"}},
      {"and", {"((", ") && (", "))"}},
      {"or", {"((", ") || (", "))"}},
      {"InterlockedCompareStore", {"InterlockedCompareExchange(", ",", ",", ", pyro_unused)"}},
  };
  for (auto [each, end] = expansions.equal_range(function); each != end; ++each) {
    if (each->second.size() == arguments + 1) return each->second;
  }
  return {};
}

bool convertsItsArgument(const Token& function) {
  return function.isOneOf(
      {"abs",       "acos",      "asin",    "atan",  "ceil",         "cos",         "cosh",
       "countbits", "degrees",   "exp",     "exp2",  "firstbithigh", "firstbitlow", "floor",
       "frac",      "isfinite",  "isinf",   "isnan", "length",       "log",         "log10",
       "log2",      "normalize", "radians", "rcp",   "reversebits",  "round",       "rsqrt",
       "saturate",  "sin",       "sinh",    "sqrt",  "tan",          "tanh",        "trunc"});
}

std::string overloadsOf(const std::string& function) {
  std::string text;
  for (const auto& [name, scalars, definition] : overloads()) {
    if (name != function) continue;
    for (const std::string_view scalar : scalars) {
      for (const std::string_view size : {"", "2", "3", "4"}) {
        text += fmt::format(fmt::runtime(definition), fmt::arg("N", size),
                            fmt::arg("T", fmt::format("{}{}", scalar, size)));
        if (scalar.empty()) break;
      }
    }
  }
  return text;
}

std::string conversionsTo(const NumberType& matrix) {
  const auto typeOf = [&](int rows, int columns) {
    return fmt::format("{}{}x{}", matrix.scalar, rows, columns);
  };
  const std::string type = typeOf(matrix.rows, matrix.columns);
  // A cast puts a scalar on the diagonal, and an assignment puts it everywhere.
  std::string text =
      fmt::format("{0} pyro_{0}({1} x) {{ {0} m = x; return m; }}", type, matrix.scalar);
  const auto addCastFrom = [&](const std::string& source) {
    text += fmt::format("{0} pyro_{0}({1} x) {{ return ({0})x; }}", type, source);
  };
  for (int rows = matrix.rows; rows <= 4; ++rows) {
    for (int columns = matrix.columns; columns <= 4; ++columns) addCastFrom(typeOf(rows, columns));
  }
  if (matrix.rows * matrix.columns == 4) addCastFrom(matrix.scalar + "4");
  return text;
}

}  // namespace compiler
