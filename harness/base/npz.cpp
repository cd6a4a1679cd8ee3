#include <minizip/unzip.h>

#include <array>
#include <memory>

#include "base/error.hpp"
#include "base/npy.hpp"
#include "base/text.hpp"

namespace pyro {

std::string readFromNpz(const Path& archive, const std::string& name, size_t maxBytes) {
  const std::string source = archive.string();
  const std::unique_ptr<void, decltype(&unzClose)> zip(unzOpen64(source.c_str()), &unzClose);
  if (!zip) throw InputError("{}: this is no .npz archive, or it is cut off", source);
  std::vector<std::string> names;
  unz_file_info64 info{};
  for (int found = unzGoToFirstFile(zip.get()); found == UNZ_OK;
       found = unzGoToNextFile(zip.get())) {
    std::array<char, 256> text{};
    unzGetCurrentFileInfo64(zip.get(), &info, text.data(), text.size() - 1, nullptr, 0, nullptr, 0);
    if (names.emplace_back(Path(text.data()).stem().string()) == name) break;
  }
  if (names.empty() || (names.size() > 1 && names.back() != name))
    throw InputError("{} has no array \"{}\"; give one of these as `array`: {}", source, name,
                     validUtf8(someOf(names)));
  if (names.size() == 1) unzGoToFirstFile(zip.get());
  if (info.uncompressed_size > maxBytes)
    throw InputError("{}: the array {} has {} bytes, which is more than its shape can fill", source,
                     names.back(), info.uncompressed_size);

  std::string bytes(info.uncompressed_size, '\0');
  bool isWhole = unzOpenCurrentFile(zip.get()) == UNZ_OK;
  constexpr size_t piece = size_t{1} << 30U;
  for (size_t at = 0; isWhole && at < bytes.size(); at += piece) {
    const auto count = static_cast<int>(std::min(piece, bytes.size() - at));
    isWhole = unzReadCurrentFile(zip.get(), &bytes[at], static_cast<unsigned>(count)) == count;
  }
  // Closing it compares the checksum.
  if (!isWhole || unzCloseCurrentFile(zip.get()) != UNZ_OK)
    throw InputError("{}: the array {} is damaged", source, names.back());
  return bytes;
}

}  // namespace pyro
