#pragma once

#include <gmock/gmock.h>

#include <string>

#include "base/error.hpp"

namespace pyro {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

// The message of the error that `action` throws, or "no error".
template <class Kind = InputError, class Action>
std::string errorOf(const Action& action) {
  try {
    action();
  } catch (const Kind& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace pyro
