#include "report/gallery.hpp"

#include <set>

#include "base/picture.hpp"
#include "base/text.hpp"

namespace pyro {

Gallery::Gallery(std::span<const Path> wanted, size_t galleriesOnPage)
    : budget_((size_t{8} << 20U) / galleriesOnPage) {
  size_t total = 0;
  std::set<Path> seen;
  for (const Path& file : wanted) {
    if (!pathExists(file) || !seen.insert(file).second) continue;
    waiting_.push_back(file);
    total += std::filesystem::file_size(file);
  }
  halved_ = total > budget_;
}

std::string Gallery::halvedPng(const Path& file) {
  const auto start = [&](const Path& each) {
    if (halvings_.contains(each)) return;
    halvings_[each] = std::async(std::launch::async, [each] {
      return encodePng(shrunk(decodePng(readFile(each), each.string()), 2));
    });
  };
  // The next few start together with this one.
  constexpr int batch = 16;
  const bool isStarted = halvings_.contains(file);
  start(file);
  for (int i = 0; !isStarted && i < batch && !waiting_.empty(); ++i, waiting_.pop_front())
    start(waiting_.front());
  return halvings_.at(file).get();
}

Json Gallery::add(const Path& file) {
  if (!pathExists(file)) return {};
  std::string png = readFile(file);
  std::string id = hashText(png) + (halved_ ? "-half" : "");
  if (!pictures_.contains(id)) {
    if (halved_) png = halvedPng(file);
    used_ += png.size();
    pictures_[id] = base64(png);
  }
  return id;
}

}  // namespace pyro
