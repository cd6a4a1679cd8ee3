#pragma once

#include <deque>
#include <future>
#include <map>
#include <span>

#include "base/files.hpp"
#include "base/json.hpp"

namespace pyro {

// The frames of a page, each distinct one once, within a size at which the page opens at once.
class Gallery {
 public:
  // If the `wanted` files would not fit, all are shown at half size. They are best added in this
  // order, in which other threads halve them ahead of time.
  explicit Gallery(std::span<const Path> wanted, size_t galleriesOnPage = 1);

  // The picture's id. Null if the file is absent.
  Json add(const Path& file);
  bool isFull() const { return used_ > budget_; }
  bool isHalved() const { return halved_; }
  // PNG files in base64, by id.
  const Json& pictures() const { return pictures_; }

 private:
  std::string halvedPng(const Path& file);

  size_t budget_;
  size_t used_ = 0;
  bool halved_ = false;
  std::deque<Path> waiting_;
  std::map<Path, std::shared_future<std::string>> halvings_;
  Json pictures_ = Json::object();
};

}  // namespace pyro
