#pragma once

#include <map>
#include <memory>

#include "base/codec.hpp"

namespace pyro::custom {

// As in C, which is also what a shader can name.
bool isIdentifier(std::string_view text);

// The parameters of one variant, and the expressions over them.
class Parameters {
 public:
  // An object of numbers, flags and strings. A string is an expression over the parameters before
  // it, unless it is a single word that is none of them.
  explicit Parameters(const Node& values);
  ~Parameters();

  // Of a number, a flag, or an expression in a string.
  double valueOf(const Node& node) const;
  // Each parameter as the text of its #define.
  const std::map<std::string, std::string>& defines() const { return defines_; }

 private:
  struct Parser;

  std::unique_ptr<Parser> parser_;
  std::vector<std::string> numeric_;
  std::map<std::string, std::string> defines_;
};

}  // namespace pyro::custom
