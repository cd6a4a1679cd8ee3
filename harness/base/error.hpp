#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace pyro {

// An error whose message is fit to show the user. Its type decides the exit code.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)) {}
};

// The command line or a file that was read is at fault.
class InputError : public Error {
  using Error::Error;
};

// There is no usable device, or the one in use failed.
class DeviceError : public Error {
  using Error::Error;
};

class DeviceHung : public DeviceError {
  using DeviceError::DeviceError;
};

class WriteError : public Error {
  using Error::Error;
};

class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

}  // namespace pyro
