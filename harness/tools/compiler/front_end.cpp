#include "compiler/front_end.hpp"

#define ENABLE_HLSL
#include <fmt/format.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <regex>
#include <set>
#include <sstream>

namespace compiler {
namespace {

class Includer : public glslang::TShader::Includer {
 public:
  explicit Includer(const Request& request) : files_(request.files) {}

  IncludeResult* includeSystem(const char* spelling, const char* includer, size_t depth) override {
    constexpr size_t deepest = 64;
    // A result without a name is an error, and its text is the cause.
    const auto result = [](const std::string& name, std::string_view text) {
      return new IncludeResult(name, text.data(), text.size(), nullptr);
    };
    if (depth > deepest) return result("", "the includes go in a circle");
    const auto file = files_.find(includer);
    if (file == files_.end() || !file->second.includes.contains(spelling))
      return result("", "there is no such file; `include` adds folders to search");
    const std::string& name = file->second.includes.at(spelling);
    const std::string& text = files_.at(name).text;
    return result(name, !included_.insert(name).second && isOnlyOnce(text) ? "" : text.c_str());
  }

  void releaseInclude(IncludeResult* result) override { delete result; }

 private:
  static bool isOnlyOnce(const std::string& text) {
    static const std::regex pragma(R"([ \t]{0,99}#[ \t]{0,99}pragma[ \t]{1,99}once\b)");
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      if (std::regex_search(line, pragma, std::regex_constants::match_continuous)) return true;
    }
    return false;
  }

  const std::map<std::string, Request::File>& files_;
  std::set<std::string> included_;
};

// The messages of one severity in glslang's log, as "file:line: severity: cause".
std::vector<std::string> messagesIn(const std::string& log, const std::string& mark,
                                    const std::string& severity) {
  static const std::regex placed(R"((.*?:\d+): (?:'' ?: )? *(.*?) *)");
  static const std::regex noise(
      "compilation terminated|compilation errors|#pragma once|HLSL parsing failed");
  constexpr size_t longest = 1000;
  std::vector<std::string> messages;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(mark)) continue;
    line = line.substr(mark.size(), longest);
    std::smatch parts;
    if (std::regex_search(line, noise)) continue;
    messages.push_back(std::regex_match(line, parts, placed)
                           ? fmt::format("{}: {}: {}", parts.str(1), severity, parts.str(2))
                           : fmt::format("{}: {}", severity, line));
  }
  return messages;
}

[[noreturn]] void refuseWith(const std::string& log) {
  const std::vector<std::string> errors = messagesIn(log, "ERROR: ", "error");
  throw Refusal(errors.empty() ? log : fmt::to_string(fmt::join(errors, "\n")));
}

// glslang reads a shader only once, so each attempt needs one of these.
class Attempt {
 public:
  explicit Attempt(const Request& request)
      : request_(request),
        text_(request.files.at(request.main).text.c_str()),
        name_(request.main.c_str()),
        includer_(request) {
    [[maybe_unused]] static const bool isReady = glslang::InitializeProcess();
    for (const auto& [name, value] : request.defines)
      preamble_ += fmt::format("#define {} {}\n", name, value);
    shader.setStringsWithLengthsAndNames(&text_, nullptr, &name_, 1);
    shader.setPreamble(preamble_.c_str());
    shader.setEntryPoint(request.entry.c_str());
    shader.setEnvInput(request.isHlsl ? glslang::EShSourceHlsl : glslang::EShSourceGlsl,
                       EShLangCompute, glslang::EShClientVulkan, 100);
    // GLSL is compiled as in cmake/Shaders.cmake. For HLSL, glslang declares buffers in a way that
    // later versions of SPIR-V have dropped.
    shader.setEnvClient(glslang::EShClientVulkan, request.isHlsl ? glslang::EShTargetVulkan_1_1
                                                                 : glslang::EShTargetVulkan_1_2);
    shader.setEnvTarget(glslang::EShTargetSpv,
                        request.isHlsl ? glslang::EShTargetSpv_1_3 : glslang::EShTargetSpv_1_5);
    shader.setAutoMapBindings(request.bindsByName);
    shader.setAutoMapLocations(request.bindsByName);
    // It is for the device to say that a group is too large.
    limits_.maxComputeWorkGroupSizeX = limits_.maxComputeWorkGroupSizeY =
        limits_.maxComputeWorkGroupSizeZ = 1 << 20;
    if (!request.isHlsl) return;
    shader.setHlslIoMapping(true);
    // Direct3D's min, max and clamp prefer a number to a NaN.
    shader.setNanMinMaxClamp(true);
    // The registers t, u, s and b each count from 0, and Vulkan has one row of bindings.
    shader.setShiftBinding(glslang::EResUav, 16);
    shader.setShiftBinding(glslang::EResSampler, 32);
    shader.setShiftBinding(glslang::EResUbo, 48);
  }

  bool parse() {
    return shader.parse(&limits_, version, ENoProfile, false, false, rules(), includer_);
  }
  bool preprocess(std::string& text) {
    return shader.preprocess(&limits_, version, ENoProfile, false, false, rules(), &text,
                             includer_);
  }
  EShMessages rules() const {
    const unsigned ofHlsl = EShMsgReadHlsl | EShMsgHlslOffsets;
    return static_cast<EShMessages>(EShMsgCascadingErrors | EShMsgSpvRules | EShMsgVulkanRules |
                                    (request_.isHlsl ? ofHlsl : 0U));
  }

  glslang::TShader shader{EShLangCompute};

 private:
  static constexpr int version = 110;  // of a text that states none

  const Request& request_;
  const char* text_;
  const char* name_;
  std::string preamble_ = "#extension GL_GOOGLE_include_directive : enable\n";
  Includer includer_;
  TBuiltInResource limits_ = *GetDefaultResources();
};

// glslang 12 takes the bytes of a string as signed, so one past ASCII sets all the higher bits of
// its word.
void mendFileNames(Words& words, const Request& request) {
  for (const auto& [name, file] : request.files) {
    const Words right = wordsOfText(name);
    Words damaged = right;
    for (size_t i = 0; i < name.size(); ++i) {
      if (static_cast<unsigned char>(name[i]) >= 0x80) damaged[i / 4] |= ~0xFFU << 8 * (i % 4);
    }
    const auto found = damaged == right ? words.end() : std::ranges::search(words, damaged).begin();
    if (found != words.end()) std::ranges::copy(right, found);
  }
}

Translation generate(Attempt& attempt, const Request& request) {
  glslang::TProgram program;
  program.addShader(&attempt.shader);
  const bool isLinked = program.link(attempt.rules()) && program.mapIO();
  const std::string log = std::string(attempt.shader.getInfoLog()) + program.getInfoLog();
  // glslang only warns of this, and without the name.
  if (log.find("Entry point not found") != std::string::npos)
    throw Refusal("it has no function " + request.entry + "; name the right one in `entry`");
  if (!isLinked) refuseWith(log);
  Translation result{{}, messagesIn(log, "WARNING: ", "warning")};
  glslang::SpvOptions options;
  options.generateDebugInfo = request.keepsLines;
  options.disableOptimizer = true;
  spv::SpvBuildLogger logger;
  glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), result.words, &logger, &options);
  mendFileNames(result.words, request);
  // It leaves out what it cannot translate, and goes on.
  if (const std::string gaps = logger.getAllMessages();
      gaps.find("Missing functionality") != std::string::npos ||
      gaps.find("error") != std::string::npos)
    throw Refusal("", "glslang cannot compile it, so give another `compiler`: " + gaps);
  return result;
}

}  // namespace

std::string preprocess(Request request) {
  // The output starts with lines for the defines. GLSL allows nothing before its #version, and its
  // output is never compiled.
  if (request.isHlsl) request.files.at(request.main).text.insert(0, "#line 1\n");
  Attempt attempt(request);
  std::string text;
  if (!attempt.preprocess(text)) refuseWith(attempt.shader.getInfoLog());
  return text;
}

Translation translate(const Request& request) {
  Attempt strict(request);
  if (strict.parse()) return generate(strict, request);
  const std::string log = strict.shader.getInfoLog();
  if (!request.bindsByName || log.find("uniforms outside a block") == std::string::npos)
    refuseWith(log);
  // A shader that was written for OpenGL has loose uniforms, which then get a block.
  Attempt relaxed(request);
  relaxed.shader.setEnvInputVulkanRulesRelaxed();
  if (!relaxed.parse()) refuseWith(relaxed.shader.getInfoLog());
  return generate(relaxed, request);
}

}  // namespace compiler
