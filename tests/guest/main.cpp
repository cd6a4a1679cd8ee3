// A Vulkan program for `pyrobench capture` to watch. `guest SCENE` prints a hash of the scene's
// result, and writes the result itself to the file that OUTPUT names, if that is set.

#include <fstream>
#include <iostream>

#include "scenes.hpp"

void guest::dispatch(VkCommandBuffer commands, const Kernel& kernel, VkDescriptorSet set,
                     Pushed pushed) {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.pipeline);
  if (set)
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.layout, 0, 1, &set, 0,
                            nullptr);
  vkCmdPushConstants(commands, kernel.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(pushed),
                     &pushed);
  vkCmdDispatch(commands, (pushed.count + 63) / 64, 1, 1);
  barrier(commands);
}

int main(int count, char** words) try {
  guest::Scenes scenes = guest::bindingScenes();
  scenes.merge(guest::submittingScenes());
  guest::Gpu gpu;
  const guest::Buffer result = scenes.at(count > 1 ? words[1] : "")(gpu);
  const std::string bytes(reinterpret_cast<const char*>(result.values.data()),
                          result.values.size_bytes());
  if (const char* file = std::getenv("OUTPUT")) std::ofstream(file, std::ios::binary) << bytes;
  std::cout << std::hash<std::string>()(bytes) << '\n';
  return static_cast<int>(guest::setting("EXIT", 0));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
