// The parts of a `workload` in JSON. Each codec gives the standard form, which plan.hpp reads.
#pragma once

#include "base/codec.hpp"
#include "shader/formats.hpp"

namespace pyro::custom {

inline constexpr size_t maxValues = 256;

std::vector<std::string> bufferTypes();
std::vector<std::string> imageFormatNames();
// Of one of those names. The type of a buffer has one channel.
shader::Format formatNamed(const std::string& name);

// A number, a flag or an expression.
Codec<Json> expressionCodec();
// The same, in lists of any depth.
Codec<Json> expressionsCodec();
// A list of expressions. One may stand for a list of one.
Codec<std::vector<Json>> sidesCodec(size_t most);

// The keys that say how to compile, which both a dispatch and the whole workload have.
struct CompileEntry {
  std::optional<std::vector<std::string>> include;
  std::optional<codec::Named<Json>> defines;
  std::optional<std::string> preamble;
  std::optional<std::string> language;
  std::optional<std::vector<std::string>> compiler;
  std::optional<Json> robust;
};
std::vector<codec::Key<CompileEntry>> compileKeys();

// The keys of a type that derives from CompileEntry, followed by those.
template <class T>
std::vector<codec::Key<T>> withCompileKeys(std::vector<codec::Key<T>> keys) {
  for (const codec::Key<CompileEntry>& each : compileKeys())
    keys.push_back({each.name, {each.codec.read, each.codec.write, each.codec.schema}});
  return keys;
}

// A list of dispatches, loops, copies and fills.
Codec<std::vector<Json>> stepsCodec();

}  // namespace pyro::custom
