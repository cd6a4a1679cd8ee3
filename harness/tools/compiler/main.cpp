// pyrobench-compile: from shaders in JSON on the standard input to SPIR-V on the standard output, a
// line for each. It is a program of its own, so that pyrobench neither loads the compiler nor
// shares its crashes.

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <deque>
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
  document.at("lines").get_to(request.keepsLines);
  for (const auto& [name, file] : document.at("files").items()) {
    file.at("text").get_to(request.files[name].text);
    file.at("includes").get_to(request.files[name].includes);
  }
  return request;
}

Translation compile(const Request& request) {
  const std::string active = request.bindsByName ? preprocess(request) : "";
  Translation result = request.isHlsl ? translateHlsl(request, active) : translate(request);
  Spirv declared(result.words);
  result.words = optimize(std::move(result.words), request);
  if (!request.bindsByName) return result;
  Keys keys = keysDeclaredIn(declared);
  keys.merge(keysOfOtherVariants(request, active));
  Spirv module(result.words);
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

// A copy of this process, which compiles one shader. It finds glslang's tables ready, and those
// take five times as long to make as a usual shader does to compile.
class Copy {
 public:
  explicit Copy(const json& request) : reply_(memfd_create("reply", 0)), id_(fork()) {
    if (reply_ < 0 || id_ < 0) throw std::system_error(errno, std::generic_category());
    if (id_ > 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const std::string line = replyTo(request).dump(-1, ' ', false, json::error_handler_t::replace);
    _exit(dprintf(reply_, "%s\n", line.c_str()) < 0 ? 2 : 0);
  }

  // If the copy has failed, this process ends in the same way.
  void passReplyOn(int output) const {
    int status = 0;
    waitpid(id_, &status, 0);
    if (WIFSIGNALED(status)) std::raise(WTERMSIG(status));
    if (status != 0) _exit(2);
    constexpr size_t block = 65536;
    for (off_t sent = 0; sendfile(output, reply_, &sent, block) > 0;) {
    }
    close(reply_);
  }

 private:
  int reply_;
  pid_t id_;
};

void compileAll(const json& requests, size_t atOnce, int output) {
  try {
    preprocess(requestIn(requests.at(0)));
  } catch (const Refusal&) {  // NOLINT(bugprone-empty-catch): its copy will say why
  }
  std::deque<Copy> running;
  for (const json& request : requests) {
    running.emplace_back(request);
    for (; running.size() >= atOnce; running.pop_front()) running.front().passReplyOn(output);
  }
  for (const Copy& copy : running) copy.passReplyOn(output);
}

}  // namespace
}  // namespace compiler

int main() {
  try {
    // glslang prints thousands of lines of its own for a shader without a #version.
    const int output = dup(STDOUT_FILENO);
    if (output < 0 || !std::freopen("/dev/null", "w", stdout)) return 2;
    const nlohmann::json job = nlohmann::json::parse(std::cin);
    compiler::compileAll(job.at("shaders"), job.at("jobs").get<size_t>(), output);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "pyrobench-compile is a helper of pyrobench: " << error.what() << "\n";
    return 2;
  }
}
