// Asks a device for the shapes of its cooperative matrices. VK_KHR_cooperative_matrix is newer than
// Debian 12's headers, so its struct and its numbers are taken from the registry.

#include "gpu/vulkan.hpp"

namespace pyro::gpu {
namespace {

struct MatrixProduct {
  uint32_t structureType = 1000506001;
  void* next = nullptr;
  uint32_t m = 0, n = 0, k = 0;
  uint32_t leftType = 0, rightType = 0, sumType = 0, resultType = 0;
  VkBool32 saturates = VK_FALSE;
  uint32_t scope = 0;
};

std::optional<NumberType> typeOfComponent(uint32_t component) {
  using enum NumberType;
  constexpr std::array types{float16, float32, float64, int8,   int16, int32,
                             int64,   uint8,   uint16,  uint32, uint64};
  if (component == 1000141000) return bfloat16;
  return component < types.size() ? std::optional(types[component]) : std::nullopt;
}

}  // namespace

std::vector<shader::CooperativeMatrix> cooperativeMatricesOf(VkInstance instance,
                                                             VkPhysicalDevice device) {
  using Query = VkResult(VKAPI_PTR*)(VkPhysicalDevice, uint32_t*, MatrixProduct*);
  const auto query = reinterpret_cast<Query>(
      vkGetInstanceProcAddr(instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"));
  std::vector<shader::CooperativeMatrix> matrices;
  if (!query) return matrices;
  using Use = shader::CooperativeMatrix::Use;
  for (const MatrixProduct& each :
       enumerate<MatrixProduct>([&](uint32_t*count, auto*items) { query(device, count, items); })) {
    matrices.insert(matrices.end(),
                    {{typeOfComponent(each.leftType), each.m, each.k, Use::left, false},
                     {typeOfComponent(each.rightType), each.k, each.n, Use::right, false},
                     {typeOfComponent(each.sumType), each.m, each.n, Use::sum, false},
                     {typeOfComponent(each.resultType), each.m, each.n, Use::sum, false}});
  }
  return matrices;
}

}  // namespace pyro::gpu
