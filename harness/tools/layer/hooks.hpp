// The functions of Vulkan that the layer takes the place of.
#pragma once

#include <map>

#include "layer/device.hpp"

namespace pyro::layer {

// A name has no KHR or EXT at its end, and stands for all three spellings.
using Hooks = std::map<std::string, PFN_vkVoidFunction, std::less<>>;

template <class Function>
Hooks::value_type hook(const char* name, Function* function) {
  return {name, reinterpret_cast<PFN_vkVoidFunction>(function)};
}

// The hook of a function that destroys an object: it takes the object out of its table.
template <auto Owner, auto Table, auto Destroy, class Handle>
Hooks::value_type forgetting(const char* name) {
  return hook(
      name, +[](VkDevice handle, Handle object, const VkAllocationCallbacks* memory) {
        Device& device = deviceOf(handle);
        (device.*Owner.*Table).take(object);
        (device.next.*Destroy)(handle, object, memory);
      });
}

// Timing needs these.
Hooks kernelHooks();
Hooks commandBufferHooks();
Hooks commandHooks();
Hooks queueHooks();
// Only copying needs these.
Hooks resourceHooks();
Hooks descriptorHooks();
Hooks bindingHooks();

// The hook of any other command that is recorded into a command buffer.
PFN_vkVoidFunction relayFor(const std::string& name);

}  // namespace pyro::layer
