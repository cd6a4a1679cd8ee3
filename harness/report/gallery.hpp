#pragma once

#include <span>

#include "base/files.hpp"
#include "base/json.hpp"

namespace pyro {

// The frames of a page, each distinct one once, within a size at which the page opens at once.
class Gallery {
 public:
  // If the `wanted` files would not fit, all are shown at half size.
  explicit Gallery(std::span<const Path> wanted, size_t galleriesOnPage = 1);

  // The picture's id. Null if the file is absent.
  Json add(const Path& file);
  bool isFull() const { return used_ > budget_; }
  bool isHalved() const { return halved_; }
  // PNG files in base64, by id.
  const Json& pictures() const { return pictures_; }

 private:
  size_t budget_;
  size_t used_ = 0;
  bool halved_ = false;
  Json pictures_ = Json::object();
};

}  // namespace pyro
