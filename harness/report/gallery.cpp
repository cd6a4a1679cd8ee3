#include "report/gallery.hpp"

#include <set>

#include "base/picture.hpp"
#include "base/text.hpp"

namespace pyro {

Gallery::Gallery(std::span<const Path> wanted, size_t galleriesOnPage)
    : budget_((size_t{8} << 20U) / galleriesOnPage) {
  size_t total = 0;
  for (const Path& file : std::set(wanted.begin(), wanted.end()))
    total += pathExists(file) ? std::filesystem::file_size(file) : 0;
  halved_ = total > budget_;
}

Json Gallery::add(const Path& file) {
  if (!pathExists(file)) return {};
  std::string png = readFile(file);
  const std::string id = hashText(png) + (halved_ ? "-half" : "");
  if (!pictures_.contains(id)) {
    if (halved_) png = encodePng(shrunk(decodePng(png, file.string()), 2));
    used_ += png.size();
    pictures_[id] = base64(png);
  }
  return id;
}

}  // namespace pyro
