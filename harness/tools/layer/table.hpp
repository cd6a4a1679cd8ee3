#pragma once

#include <memory>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

namespace pyro::layer {

// What the layer knows of the program's objects of one kind. Any thread may use it.
template <class Handle, class T>
class Table {
 public:
  // Null if the handle is unknown.
  std::shared_ptr<T> find(Handle handle) const {
    const std::shared_lock lock(mutex_);
    const auto found = entries_.find(handle);
    return found == entries_.end() ? nullptr : found->second;
  }

  void put(Handle handle, std::shared_ptr<T> entry) {
    const std::unique_lock lock(mutex_);
    entries_[handle].swap(entry);
  }

  std::shared_ptr<T> take(Handle handle) {
    const std::unique_lock lock(mutex_);
    auto node = entries_.extract(handle);
    return node ? std::move(node.mapped()) : nullptr;
  }

  template <class Test>
  void eraseIf(const Test& test) {
    const std::unique_lock lock(mutex_);
    std::erase_if(entries_, [&](const auto& each) { return test(*each.second); });
  }

  template <class Visit>
  void forEach(const Visit& visit) const {
    const std::shared_lock lock(mutex_);
    for (const auto& each : entries_) visit(each.second);
  }

 private:
  mutable std::shared_mutex mutex_;
  std::unordered_map<Handle, std::shared_ptr<T>> entries_;
};

}  // namespace pyro::layer
