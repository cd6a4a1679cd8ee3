#include "frame/binder.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace pyro::frame {
namespace {

using shader::Declaration;
using shader::Kind;

std::string plainName(const std::string& name) {
  std::string plain = replaceAll(lowercase(name), "_", "");
  for (const std::string_view ending : {"block", "image", "texture"}) {
    if (plain.size() > ending.size() && plain.ends_with(ending))
      plain.erase(plain.size() - ending.size());
  }
  return plain;
}

bool isSame(const std::string& first, const std::string& second, Spelling spelling) {
  return spelling == Spelling::exact ? first == second : plainName(first) == plainName(second);
}

bool bufferFits(const Buffer& buffer, const Declaration& declared) {
  // Words of uint are how a shader reads raw bytes.
  if (buffer.format.channels == 0 || !declared.type || declared.type == NumberType::uint32)
    return true;
  // Many shaders take a bfloat16 apart themselves.
  if (buffer.format.type == NumberType::bfloat16 || declared.type == NumberType::bfloat16)
    return buffer.format.type == declared.type || buffer.format.type == NumberType::uint16 ||
           declared.type == NumberType::uint16;
  const NumberTraits& given = traitsOf(buffer.format.type);
  const NumberTraits& wanted = traitsOf(*declared.type);
  return wanted.bytes == given.bytes && wanted.isInteger() == given.isInteger();
}

bool formatFits(shader::Format format, bool anyPrecision, const Declaration& declared,
                bool wasHlsl) {
  const NumberTraits& given = traitsOf(format.type);
  if (!declared.type || traitsOf(*declared.type).letter != (given.isInteger() ? given.letter : 'f'))
    return false;
  if (declared.format.channels == 0) return true;
  if (anyPrecision) return declared.format.channels == format.channels;
  // HLSL states no format, so its compiler makes one up.
  return wasHlsl ? declared.format.channels >= format.channels : declared.format == format;
}

bool texelsFit(const Buffer& buffer, const Declaration& declared,
               const shader::Interface& interface) {
  if (declared.format.channels < 0 || !declared.type) return false;
  if (buffer.format.channels == 0) return true;
  const shader::Format texel = texelFormatOf(buffer, declared, interface);
  const NumberTraits& given = traitsOf(buffer.format.type);
  // Vulkan has no texels of three channels, and HLSL's compilers make four of them. So only the
  // buffer's shape can show that four are meant.
  if (interface.wasHlsl && texel.channels == 4 && buffer.format.channels != 4) return false;
  return texel.channels != 3 && (buffer.format.channels != 3 || texel.channels == 1) &&
         given.bytes <= 4 && buffer.format.type != NumberType::bfloat16 &&
         buffer.bytes % texel.texelBytes() == 0 && traitsOf(texel.type).letter == given.letter &&
         traitsOf(texel.type).bytes == given.bytes && formatFits(texel, true, declared, false);
}

}  // namespace

shader::Format texelFormatOf(const View& view, const Declaration& declared,
                             const shader::Interface& interface) {
  if (const auto* image = std::get_if<Image>(&view)) return image->format;
  const shader::Format format = std::get<Buffer>(view).format;
  if (declared.format.channels == 0)
    return format.channels > 0 ? format
                               : shader::Format{1, declared.type.value_or(NumberType::uint32)};
  // HLSL states only the channels, so its compiler makes up the rest.
  return interface.wasHlsl && format.channels > 0
             ? shader::Format{declared.format.channels, format.type}
             : declared.format;
}

bool isCalled(const Declaration& declared, const shader::Interface& interface,
              const std::string& name, Spelling spelling) {
  const auto isIt = [&](const std::string& each) { return isSame(each, name, spelling); };
  if (!declared.names.empty() && isIt(declared.names.front())) return true;
  // HLSL names a buffer's type after the first variable that has it, so a variable keeps its name
  // to itself. Any other name or number must not be shared.
  const auto answers = [&](const Declaration& each) {
    return std::ranges::any_of(each.names, isIt) || each.slot.number() == name ||
           each.slot.pair() == name;
  };
  return answers(declared) && std::ranges::count_if(interface.declarations, answers) == 1;
}

std::vector<size_t> argumentsFor(const Declaration& declared, const shader::Interface& interface,
                                 const std::vector<Argument>& arguments, Spelling spelling) {
  std::vector<std::string> aliases = declared.names;
  aliases.insert(aliases.end(), {declared.slot.number(), declared.slot.pair()});
  std::vector<size_t> found;
  for (const std::string& alias : aliases) {
    const auto namesIt = [&](const std::string& name) {
      return isSame(alias, name, spelling) && isCalled(declared, interface, name, spelling);
    };
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (std::ranges::any_of(arguments[i].names, namesIt) && std::ranges::count(found, i) == 0)
        found.push_back(i);
    }
  }
  return found;
}

bool fits(const Argument& argument, const Declaration& declared,
          const shader::Interface& interface) {
  const bool isStorage = declared.kind == Kind::storageBuffer ||
                         declared.kind == Kind::storageImage || declared.isTexelBuffer();
  if (declared.isArray != argument.isElement ||
      (argument.use == Argument::Use::storage && !isStorage) ||
      (argument.use == Argument::Use::uniform && declared.kind != Kind::uniformBuffer))
    return false;
  if (const auto* buffer = std::get_if<Buffer>(&argument.view))
    return declared.isTexelBuffer() ? texelsFit(*buffer, declared, interface)
                                    : declared.isBuffer() && bufferFits(*buffer, declared);
  const auto& image = std::get<Image>(argument.view);
  const uint32_t layersInOne = declared.isCube ? 6 : 1;
  return declared.dimensions == image.dimensions &&
         (!declared.isCube || image.size.x == image.size.y) &&
         (declared.hasLayers ? image.layers % layersInOne == 0 : image.layers == layersInOne) &&
         formatFits(image.format, argument.anyPrecision, declared, interface.wasHlsl);
}

std::string describe(const Declaration& declared) {
  if (declared.isArray) {
    Declaration element = declared;
    element.isArray = false;
    return "an array in which each is " + describe(element);
  }
  if (declared.kind == Kind::sampler) return "a sampler";
  if (declared.kind == Kind::uniformBuffer)
    return fmt::format("a uniform block of {} bytes", declared.fixedBytes);
  const std::string contents = declared.format.channels > 0 ? " of " + namesOf(declared.format).glsl
                               : declared.format.channels < 0 ? " of a format that is not supported"
                               : declared.type                ? " of " + nameOf(*declared.type)
                                                              : "";
  if (declared.isBuffer()) return "a buffer" + contents;
  if (declared.isTexelBuffer())
    return "a texel buffer" + contents +
           (declared.format.channels == 4 ? ", for which the shape is [N, 4]" : "");
  if (declared.dimensions == 0)
    return "an image with several samples in a texel, which is not supported";
  return fmt::format("a {} {} image{}{}",
                     declared.isCube ? "cube" : fmt::format("{}D", declared.dimensions),
                     declared.kind == Kind::storageImage ? "storage" : "sampled", contents,
                     declared.isCube      ? ", which takes square `layers` in sixes"
                     : declared.hasLayers ? " with `layers`"
                                          : "");
}

void requireComplete(const Dispatch& dispatch) {
  const shader::Module& module = *dispatch.module;
  if (dispatch.pushed.size() < module.interface.pushBytes) {
    throw DeviceError("{} needs {} bytes of parameters, and is given {}", module.fileName,
                      module.interface.pushBytes, dispatch.pushed.size());
  }
  dispatch.bindings.forEachSlot(
      module.interface, [&](const Declaration& declared, shader::Slot slot) {
        const Binding& binding = dispatch.bindings.at(slot);
        const bool isImage = std::holds_alternative<Image>(binding.view);
        if (declared.kind == Kind::sampler || (!binding.isEmpty() && isImage == declared.isImage()))
          return;
        const char* given = binding.isEmpty() ? "nothing" : isImage ? "an image" : "a buffer";
        throw DeviceError("{} needs {} at binding {}, where the kernel {} has {}", module.fileName,
                          describe(declared), slot.number(), dispatch.name, given);
      });
}

}  // namespace pyro::frame
