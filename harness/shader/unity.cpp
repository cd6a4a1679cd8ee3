#include "shader/unity.hpp"

#include <algorithm>
#include <iterator>
#include <regex>
#include <sstream>

#include "base/text.hpp"

namespace pyro::shader {
namespace {

// The words of each pragma whose name matches the pattern.
std::vector<std::vector<std::string>> pragmasIn(const std::string& text, const std::string& name) {
  const std::regex pragma(R"(\s*#\s*pragma\s+)" + name + R"(\s+(\w.*?)(//.*|/\*.*)?)");
  constexpr size_t longestLine = 1000;
  std::vector<std::vector<std::string>> found;
  for (const std::string& line : split(text, '\n')) {
    std::smatch match;
    if (line.size() > longestLine || line.find("pragma") == std::string::npos ||
        !std::regex_match(line, match, pragma))
      continue;
    std::istringstream words(replaceAll(match[1], ";", " "));
    found.emplace_back(std::istream_iterator<std::string>(words),
                       std::istream_iterator<std::string>());
  }
  return found;
}

}  // namespace

std::vector<std::pair<std::string, Defines>> unityKernelsIn(const std::string& text) {
  std::vector<std::pair<std::string, Defines>> kernels;
  for (const std::vector<std::string>& words : pragmasIn(text, "kernel")) {
    Defines& defines = kernels.emplace_back(words.front(), Defines()).second;
    for (size_t i = 1; i < words.size(); ++i) {
      const size_t sign = words[i].find('=');
      defines[words[i].substr(0, sign)] =
          sign == std::string::npos ? "1" : words[i].substr(sign + 1);
    }
  }
  return kernels;
}

void chooseUnityKeywords(const std::string& text, Defines& defines) {
  for (const std::vector<std::string>& keywords : pragmasIn(text, "multi_compile(?:_local)?")) {
    std::erase_if(defines, [&](const auto& define) {
      return define.second == "0" && std::ranges::count(keywords, define.first) > 0;
    });
    // Underscores stand for no keyword.
    if (std::ranges::none_of(keywords,
                             [&](const std::string& each) { return defines.contains(each); }) &&
        keywords.front().find_first_not_of('_') != std::string::npos)
      defines[keywords.front()] = "1";
  }
}

std::optional<std::string_view> unityInclude(const std::string& path) {
  if (path == "HLSLSupport.cginc" || path == "UnityShaderVariables.cginc")
    return "#include \"UnityCG.cginc\"";
  if (path != "UnityCG.cginc") return std::nullopt;
  return R"(#pragma once
#define fixed float
#define fixed2 float2
#define fixed3 float3
#define fixed4 float4
#define UNITY_PI 3.14159265358979
#define UNITY_TWO_PI (2 * UNITY_PI)
#define UNITY_FOUR_PI (4 * UNITY_PI)
#define UNITY_HALF_PI (UNITY_PI / 2)
#define UNITY_INV_PI (1 / UNITY_PI)
#define UNITY_INV_TWO_PI (1 / UNITY_TWO_PI)
#define UNITY_INV_FOUR_PI (1 / UNITY_FOUR_PI)
#define UNITY_INV_HALF_PI (1 / UNITY_HALF_PI)
float4x4 unity_MatrixV, unity_MatrixInvV, unity_MatrixVP, glstate_matrix_projection;
float4 _Time, _ScreenParams, _ProjectionParams, _ZBufferParams;
float3 _WorldSpaceCameraPos;
#define UNITY_MATRIX_V unity_MatrixV
#define UNITY_MATRIX_I_V unity_MatrixInvV
#define UNITY_MATRIX_VP unity_MatrixVP
#define UNITY_MATRIX_P glstate_matrix_projection
#define UNITY_UNROLL [unroll]
#define UNITY_LOOP [loop]
#define UNITY_BRANCH [branch]
#define UNITY_FLATTEN [flatten]
#define CBUFFER_START(name) cbuffer name {
#define CBUFFER_END };
)";
}

}  // namespace pyro::shader
