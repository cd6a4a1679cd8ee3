#pragma once

#include <string_view>

namespace pyro {

// How long work tells the user about itself. Library code never prints.
class Progress {
 public:
  virtual ~Progress() = default;

  // `fraction` of the whole is done, and `activity` begins.
  virtual void update(double fraction, std::string_view activity) = 0;
  virtual void notice(std::string_view message) = 0;
};

class Silence : public Progress {
 public:
  void update(double /*fraction*/, std::string_view /*activity*/) override {}
  void notice(std::string_view /*message*/) override {}
};

}  // namespace pyro
