// pyrobench-compile: one shader from JSON on the standard input to SPIR-V on the standard output.
// It is a program of its own, so that pyrobench neither loads the compiler nor shares its crashes.

#include <unistd.h>

#include <cstdio>
#include <iostream>
#include <nlohmann/json.hpp>

#include "compiler/front_end.hpp"
#include "compiler/hlsl/direct3d.hpp"
#include "compiler/names.hpp"
#include "compiler/optimizer.hpp"

namespace compiler {
namespace {

using nlohmann::json;

Request requestIn(const json& document) {
  Request request;
  document.at("main").get_to(request.main);
  document.at("defines").get_to(request.defines);
  document.at("hlsl").get_to(request.isHlsl);
  document.at("entry").get_to(request.entry);
  document.at("by_name").get_to(request.bindsByName);
  for (const auto& [name, file] : document.at("files").items()) {
    file.at("text").get_to(request.files[name].text);
    file.at("includes").get_to(request.files[name].includes);
  }
  return request;
}

Translation compile(const Request& request) {
  const std::string active = request.bindsByName ? preprocess(request) : "";
  Translation result = request.isHlsl ? translateHlsl(request, active) : translate(request);
  Module declared(result.words);
  result.words = optimize(std::move(result.words), request);
  if (!request.bindsByName) return result;
  Keys keys = keysDeclaredIn(declared);
  keys.merge(keysOfOtherVariants(request, active));
  Module module(result.words);
  restoreConstantNames(module, declared);
  noteKeys(module, keys);
  separateBindings(module, request.isHlsl);
  result.words = module.words();
  return result;
}

json replyTo(const json& request) {
  try {
    const Translation result = compile(requestIn(request));
    return {{"words", result.words}, {"warnings", result.warnings}};
  } catch (const Refusal& refusal) {
    return {{"error", refusal.what()}};
  }
}

}  // namespace
}  // namespace compiler

int main() {
  using nlohmann::json;
  try {
    // glslang prints thousands of lines of its own for a shader without a #version.
    FILE* const reply = fdopen(dup(STDOUT_FILENO), "w");
    if (!reply || !std::freopen("/dev/null", "w", stdout)) return 2;
    const json result = compiler::replyTo(json::parse(std::cin));
    std::fprintf(reply, "%s\n",
                 result.dump(-1, ' ', false, json::error_handler_t::replace).c_str());
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "pyrobench-compile is a helper of pyrobench: " << error.what() << "\n";
    return 2;
  }
}
