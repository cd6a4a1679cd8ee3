# Adds pyro::FUNCTION() to TARGET, which lists the given files by name, or by their paths
# RELATIVE_TO a folder. See base/embedded.hpp.
function(embed_files target function)
  cmake_parse_arguments(arg "" RELATIVE_TO "" ${ARGN})
  set(files ${arg_UNPARSED_ARGUMENTS})
  set(blobs "")
  set(entries "")
  set(index 0)
  foreach(file IN LISTS files)
    get_filename_component(name "${file}" NAME)
    if(arg_RELATIVE_TO)
      file(RELATIVE_PATH name ${arg_RELATIVE_TO} ${file})
    endif()
    set(symbol ${function}${index})
    string(APPEND blobs
      "asm(R\"(.pushsection .rodata\n.balign 8\n${symbol}: .incbin \"${file}\"\n"
      "${symbol}End: .popsection)\");\n"
      "extern \"C\" const char ${symbol}[], ${symbol}End[];\n")
    string(APPEND entries "      {\"${name}\", {${symbol}, ${symbol}End}},\n")
    math(EXPR index "${index} + 1")
  endforeach()
  set(source ${PROJECT_BINARY_DIR}/generated/${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "base/embedded.hpp"
@blobs@
std::span<const pyro::EmbeddedFile> pyro::@function@() {
  static const EmbeddedFile files[] = {
@entries@  };
  return files;
}
]])
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${files}"
    SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${source})
endfunction()
