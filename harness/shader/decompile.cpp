#include "shader/decompile.hpp"

#include <spirv_cross/spirv_glsl.hpp>

namespace pyro::shader {

std::optional<std::string> decompile(const Module& module) {
  if (!module.interface.matrices.empty()) return std::nullopt;
  try {
    spirv_cross::CompilerGLSL compiler(module.code);
    compiler.set_entry_point(module.entry, spv::ExecutionModelGLCompute);
    spirv_cross::CompilerGLSL::Options options;
    options.version = 460;
    options.vulkan_semantics = true;
    compiler.set_common_options(options);
    std::string source = compiler.compile();
    // The library leaves this comment in place of an instruction that it does not know.
    if (source.find("// unimplemented") != std::string::npos) return std::nullopt;
    return source;
  } catch (const spirv_cross::CompilerError&) {
    return std::nullopt;
  }
}

}  // namespace pyro::shader
