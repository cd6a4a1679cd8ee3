// Reading the words of a SPIR-V module in place. To change one, see spirv.hpp.
#pragma once

#include <optional>
#include <span>
#include <spirv_cross/spirv.hpp>
#include <string_view>
#include <vector>

namespace pyro::shader {

using Words = std::vector<uint32_t>;

inline constexpr size_t headerWords = 5;
inline constexpr uint32_t newestVersion = 0x010600;

// The string that these words start with.
inline std::string_view textIn(std::span<const uint32_t> words) {
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return bytes.substr(0, bytes.find('\0'));
}

inline Words wordsOfText(std::string_view text) {
  Words words(text.size() / 4 + 1);
  text.copy(reinterpret_cast<char*>(words.data()), text.size());
  return words;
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

inline Words instruction(spv::Op opcode, Words operands) {
  operands.insert(operands.begin(), static_cast<uint32_t>(operands.size() + 1)
                                            << spv::WordCountShift |
                                        static_cast<uint32_t>(opcode));
  return operands;
}

}  // namespace pyro::shader
