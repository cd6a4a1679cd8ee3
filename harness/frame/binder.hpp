// Fits what a shader declares to what a workload has.
#pragma once

#include "frame/commands.hpp"

namespace pyro::frame {

// Something that a workload has for a shader to bind.
struct Argument {
  // `storage` allows any buffer but a uniform block, or a storage image. `uniform` allows only that
  // block.
  enum class Use { any, uniform, storage };

  std::vector<std::string> names;  // One of them may be the number of a slot.
  View view{};
  Use use = Use::any;
  // The shader may state another precision than the image has, and is then rewritten to match.
  bool anyPrecision = false;
  bool isElement = false;  // of an array of descriptors
};

// With `loose`, letter case and underscores do not count, nor Block, Image or Texture at the end.
enum class Spelling { exact, loose };

bool isCalled(const shader::Declaration& declared, const shader::Interface& interface,
              const std::string& name, Spelling spelling);
// The places in the list of the arguments that name the declaration. Those that have its
// variable's name come first, then its block's, its members' and its number.
std::vector<size_t> argumentsFor(const shader::Declaration& declared,
                                 const shader::Interface& interface,
                                 const std::vector<Argument>& arguments, Spelling spelling);
// Whether the argument has the kind, the shape and the type that the shader declares.
bool fits(const Argument& argument, const shader::Declaration& declared,
          const shader::Interface& interface);
// The format in which a shader sees an image, or a buffer that it declares as a texel buffer.
shader::Format texelFormatOf(const View& view, const shader::Declaration& declared,
                             const shader::Interface& interface);
// Such as "a buffer of float32" or "a 3D storage image of rgba16f".
std::string describe(const shader::Declaration& declared);

// Fails unless the dispatch has its push constants, and a view of the right kind in every slot.
void requireComplete(const Dispatch& dispatch);

}  // namespace pyro::frame
