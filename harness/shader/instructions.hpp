// Finding and adding instructions in a SPIR-V module.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <spirv_cross/spirv.hpp>

#include "shader/module.hpp"

namespace pyro::shader {

inline constexpr size_t headerWords = 5;
inline constexpr uint32_t newestVersion = 0x010600;

// The string that these words start with.
inline std::string_view textIn(std::span<const uint32_t> words) {
  const std::string_view bytes = asChars(std::as_bytes(words));
  return bytes.substr(0, bytes.find('\0'));
}

// The instructions with this opcode, or all. The list ends before one whose length is impossible.
template <class Word>
std::vector<std::span<Word>> instructionsOf(std::span<Word> module,
                                            std::optional<spv::Op> opcode = std::nullopt) {
  std::vector<std::span<Word>> found;
  for (size_t at = headerWords, length = 0; at < module.size(); at += length) {
    length = module[at] >> spv::WordCountShift;
    if (length == 0 || at + length > module.size()) break;
    if (!opcode || (module[at] & spv::OpCodeMask) == *opcode)
      found.push_back(module.subspan(at, length));
  }
  return found;
}

// The instruction of this kind whose word at `place` is the id.
inline std::span<uint32_t> findById(Words& module, spv::Op opcode, size_t place, uint32_t id) {
  for (const std::span<uint32_t> each : instructionsOf(std::span(module), opcode)) {
    if (each[place] == id) return each;
  }
  return {};
}

inline Words instruction(spv::Op opcode, Words operands) {
  operands.insert(operands.begin(), static_cast<uint32_t>(operands.size() + 1)
                                            << spv::WordCountShift |
                                        static_cast<uint32_t>(opcode));
  return operands;
}

inline uint32_t newId(Words& module) {
  constexpr size_t idBound = 3;
  return module[idBound]++;
}

inline void erase(Words& module, std::span<uint32_t> old) {
  const auto first = module.begin() + (old.data() - module.data());
  module.erase(first, first + std::ssize(old));
}

inline void insertBefore(Words& module, std::span<uint32_t> next, const Words& added) {
  module.insert(module.begin() + (next.data() - module.data()), added.begin(), added.end());
}

// After all the other types, constants and global variables.
inline void declareLast(Words& module, const Words& declaration) {
  insertBefore(module, instructionsOf(std::span(module), spv::OpFunction).front(), declaration);
}

// The id of the type, which is declared unless it is already. Its own id is ignored.
inline uint32_t idOfType(Words& module, Words type) {
  for (const std::span<uint32_t> other :
       instructionsOf(std::span(module), static_cast<spv::Op>(type[0] & spv::OpCodeMask))) {
    if (std::ranges::equal(other.subspan(2), std::span(type).subspan(2))) return other[1];
  }
  type[1] = newId(module);
  declareLast(module, type);
  return type[1];
}

inline Words copyOf(std::span<uint32_t> words) {
  return {words.begin(), words.end()};
}

}  // namespace pyro::shader
