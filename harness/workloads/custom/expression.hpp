#pragma once

#include <map>
#include <memory>

#include "scenario/parameters.hpp"

namespace pyro::custom {

// The parameters of one variant, and the expressions over them.
class Parameters {
 public:
  // An object of numbers, flags and strings. A string is an expression over the parameters before
  // it, unless it is a single word that is none of them.
  explicit Parameters(const Node& values);
  ~Parameters();

  // Of a number, a flag, or an expression in a string.
  double valueOf(const Node& node) const;
  // These two also fail unless it is within the limits.
  double within(const Node& node, double lowest, double highest) const;
  uint64_t whole(const Node& node, double lowest, double highest) const;
  // The text of a define, with each expression in braces evaluated. Nothing if it is null, or if
  // one of those comes to null.
  std::optional<std::string> defineOf(const Node& node);

  // The index of a loop stands in expressions from when it is set until it is dropped.
  bool has(const std::string& name) const {
    return defines_.contains(name) || numbers_.contains(name);
  }
  void setIndex(const std::string& name, double value);
  void dropIndex(const std::string& name);

  // Each parameter as the text of its #define.
  const std::map<std::string, std::string>& defines() const { return defines_; }

 private:
  struct Parser;

  double evaluate(const std::string& text, const Node& node) const;

  std::unique_ptr<Parser> parser_;
  std::map<std::string, double> numbers_;
  std::map<std::string, std::string> defines_;
};

}  // namespace pyro::custom
