// What pyrobench asks of the compiler. shader/compile.cpp writes it.
#pragma once

#include <map>
#include <stdexcept>
#include <string>

#include "shader/spirv.hpp"

namespace compiler {

using namespace pyro::shader;

struct Request {
  struct File {
    std::string text;
    std::map<std::string, std::string> includes{};  // from their spelling to the file's name
  };

  std::string main;
  std::map<std::string, File> files;
  std::map<std::string, std::string> defines{};
  bool isHlsl = false;
  std::string entry = "main";
  bool bindsByName = false;  // What states no binding gets one.
  bool keepsLines = false;   // and its names
};

// The shader is at fault. Each line of the message starts with a file and a line, if it has one.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  Refusal(const std::string& place, const std::string& cause)
      : std::runtime_error((place.empty() ? "" : place + ": ") + "error: " + cause) {}
};

}  // namespace compiler
