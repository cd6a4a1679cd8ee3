// pyrobench-compile: one shader from JSON on the standard input to SPIR-V on the standard output.
// It is a program of its own, so that pyrobench neither loads the compiler nor shares its crashes.
// shader/compile.cpp writes the request.

#include <unistd.h>

#include <cstdio>
#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>
#include <shaderc/shaderc.hpp>
#include <string>

namespace {

using nlohmann::json;

// The request holds every file, and what each #include of each file leads to.
class Includer : public shaderc::CompileOptions::IncluderInterface {
 public:
  explicit Includer(const json& files) : files_(files) {}

  shaderc_include_result* GetInclude(const char* spelling, shaderc_include_type /*type*/,
                                     const char* includer, size_t depth) override {
    constexpr size_t deepest = 64;
    const auto result = [](std::string_view name, std::string_view text) {
      return new shaderc_include_result{name.data(), name.size(), text.data(), text.size(),
                                        nullptr};
    };
    if (depth > deepest) return result("", "the includes go in a circle");
    const json& includes = files_.at(includer).at("includes");
    if (!includes.contains(spelling)) return result("", "there is no such file");
    const auto& name = includes.at(spelling).get_ref<const std::string&>();
    return result(name, files_.at(name).at("text").get_ref<const std::string&>());
  }

  void ReleaseInclude(shaderc_include_result* result) override { delete result; }

 private:
  const json& files_;
};

json compile(const json& request) {
  shaderc::CompileOptions options;
  // As in cmake/Shaders.cmake, so that an edit is timed against the same compilation.
  options.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
  options.SetOptimizationLevel(shaderc_optimization_level_performance);
  // It is for the device to say that a group is too large.
  for (const shaderc_limit side :
       {shaderc_limit_max_compute_work_group_size_x, shaderc_limit_max_compute_work_group_size_y,
        shaderc_limit_max_compute_work_group_size_z})
    options.SetLimit(side, 1 << 20);
  options.SetIncluder(std::make_unique<Includer>(request.at("files")));
  for (const auto& [name, value] : request.at("defines").items())
    options.AddMacroDefinition(name, value.get<std::string>());
  if (request.at("by_name").get<bool>()) {
    options.SetGenerateDebugInfo();
    options.SetAutoBindUniforms(true);
  }
  if (request.at("hlsl").get<bool>()) {
    options.SetSourceLanguage(shaderc_source_language_hlsl);
    // glslang declares HLSL's buffers in a way that later versions of SPIR-V have dropped.
    options.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_1);
    options.SetHlslIoMapping(true);
    // The registers t, u, s and b each count from 0, and Vulkan has one row of bindings.
    options.SetBindingBase(shaderc_uniform_kind_unordered_access_view, 16);
    options.SetBindingBase(shaderc_uniform_kind_sampler, 32);
    options.SetBindingBase(shaderc_uniform_kind_buffer, 48);
  }
  const auto name = request.at("main").get<std::string>();
  const auto result = shaderc::Compiler().CompileGlslToSpv(
      request.at("files").at(name).at("text").get<std::string>(), shaderc_compute_shader,
      name.c_str(), request.at("entry").get<std::string>().c_str(), options);
  // glslang says so only in its log, and without the name.
  if (result.GetErrorMessage().find("Entry point not found") != std::string::npos)
    return {{"error", "it has no function " + request.at("entry").get<std::string>() +
                          "; name the right one in `entry`"}};
  if (result.GetCompilationStatus() != shaderc_compilation_status_success)
    return {{"error", result.GetErrorMessage()}};
  return {{"words", std::vector<uint32_t>(result.begin(), result.end())}};
}

}  // namespace

int main() {
  try {
    // glslang prints thousands of lines of its own for a shader without a #version.
    FILE* const reply = fdopen(dup(STDOUT_FILENO), "w");
    if (!reply || !std::freopen("/dev/null", "w", stdout)) return 2;
    const json result = compile(json::parse(std::cin));
    std::fprintf(reply, "%s\n",
                 result.dump(-1, ' ', false, json::error_handler_t::replace).c_str());
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "pyrobench-compile is a helper of pyrobench: " << error.what() << "\n";
    return 2;
  }
}
