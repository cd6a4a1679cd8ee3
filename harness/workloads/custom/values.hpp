// Gives the `values` of a dispatch to its shader's constants and uniforms.
#pragma once

#include "custom/parts.hpp"
#include "shader/module.hpp"

namespace pyro::custom {

// The bytes of a uniform block or of the push constants.
struct Block {
  std::vector<std::byte> bytes{};
  std::vector<std::pair<uint32_t, Part>> addresses{};  // which take the place of 8 bytes from there
};

shader::Constants constantsOf(const shader::Interface& interface, const Step& step);

// A key names a uniform by any run of the names in its path: `power`, `key.power` or, for all of a
// struct's numbers, `key`. Where several keys name one, the longest counts.
class UniformValues {
 public:
  // It fails for a key that names nothing, or that could mean more than one thing.
  UniformValues(const shader::Module& module, const shader::Interface& interface, const Step& step,
                const Plan& plan);

  // The uniforms are those of the interface.
  Block blockOf(const std::vector<shader::Uniform>& uniforms, size_t bytes) const;
  // For a block that is bound to a buffer.
  void requireNoneFor(const shader::Declaration& block) const;

 private:
  struct Share {
    const std::string* key;
    std::span<const Value> values;
  };

  bool assign(const std::string& key, std::span<const Value> values);

  const Step& step_;
  const Plan& plan_;
  const std::vector<shader::Uniform>& pushed_;
  std::vector<const shader::Uniform*> all_;
  std::map<const shader::Uniform*, Share> shares_;
};

}  // namespace pyro::custom
