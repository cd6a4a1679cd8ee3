#include "compiler/hlsl/direct3d.hpp"

#include <fmt/format.h>

#include <regex>
#include <sstream>

#include "compiler/hlsl/declarations.hpp"
#include "compiler/hlsl/expressions.hpp"
#include "compiler/hlsl/instructions.hpp"
#include "compiler/hlsl/packing.hpp"

namespace compiler {
namespace {

// How to get round an error that says that glslang knows less HLSL than Direct3D.
std::string adviceFor(const Tokens& tokens) {
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].isOneOf({"template", "operator", "enum"}))
      return fmt::format("glslang does not know the `{}` at {}; give DXC as the `compiler`",
                         tokens[at].text, tokens.placeOf(at));
  }
  return "if Direct3D takes this, write it in another way or give DXC as the `compiler`";
}

// The preprocessor runs the words of a pragma together, and glslang heeds only this one.
std::string withoutPragmas(const std::string& text) {
  std::string kept;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line); kept += '\n') {
    if (!line.starts_with("#pragma") || line.starts_with("#pragma pack_matrix")) kept += line;
  }
  return kept;
}

Translation translateEdited(Tokens& tokens, std::string helpers, const Request& request) {
  // Our own functions all lie on line 0, so that no line of the user's gets their counts.
  std::ranges::replace(helpers, '\n', ' ');
  static const std::regex unknown(R"('(\w{1,999})' : unknown variable)");
  for (std::set<std::string> hoisted;;) {
    try {
      const std::string text = fmt::format("#line 0\n{}\n#line 1\n{}", helpers, tokens.edited());
      Request edited = request;
      edited.files[request.main] = {text};
      edited.defines.clear();
      return translate(edited);
    } catch (const Refusal& refusal) {
      const std::string errors = refusal.what();
      std::smatch name;
      if (std::regex_search(errors, name, unknown) && hoisted.insert(name[1]).second &&
          hoistLoopVariable(tokens, name[1]))
        continue;
      if (errors.ends_with("`entry`")) throw;
      throw Refusal(errors + "\n" + adviceFor(tokens));
    }
  }
}

}  // namespace

Translation translateHlsl(const Request& request, const std::string& text) {
  Tokens tokens(withoutPragmas(text), request.main);
  const Symbols symbols(tokens);
  const std::string helpers = correctExpressions(tokens, symbols);
  const PackOffsets offsets = correctDeclarations(tokens, symbols, request.entry);
  Translation result = translateEdited(tokens, helpers, request);
  Spirv module(result.words);
  packAsDirect3d(module, offsets);
  std::set<std::string> byteBuffers;
  for (const auto& [name, type] : symbols.resources) {
    if (type == "RWByteAddressBuffer") byteBuffers.insert(name);
  }
  correctInstructions(module, byteBuffers);
  result.words = module.words();
  return result;
}

}  // namespace compiler
