# Compiles each kernel once for every combination of the axes in its "// permute:" line.
# The tags go into the file name, as in gradient.f16.p32.packed.spv.
find_program(GLSLC glslc REQUIRED)

set(AXIS_field f32:FIELD_HALF=0 f16:FIELD_HALF=1)
set(AXIS_pressure p32:PRESSURE_HALF=0 p16:PRESSURE_HALF=1)
set(AXIS_layout image:PRESSURE_PACKED=0 packed:PRESSURE_PACKED=1)

function(compile_permutations source stem axes defines)
  if(axes)
    list(POP_FRONT axes axis)
    if(NOT DEFINED AXIS_${axis})
      message(FATAL_ERROR "${source}: unknown axis '${axis}'; use field, pressure or layout")
    endif()
    foreach(choice IN LISTS AXIS_${axis})
      string(REGEX MATCH "(.*):(.*)" _ ${choice})
      compile_permutations(${source} ${stem}.${CMAKE_MATCH_1} "${axes}" "${defines};-D${CMAKE_MATCH_2}")
    endforeach()
    return()
  endif()
  set(output ${PROJECT_BINARY_DIR}/shaders/${stem}.spv)
  set(depfile ${PROJECT_BINARY_DIR}/generated/${stem}.d)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${GLSLC} --target-env=vulkan1.2 -O -Werror -I ${PROJECT_SOURCE_DIR}/kernels ${defines}
            -MD -MF ${depfile} -o ${output} ${source}
    DEPENDS ${source}
    DEPFILE ${depfile}
    COMMENT "Compiling ${stem}.spv"
    VERBATIM)
  set_property(GLOBAL APPEND PROPERTY COMPILED_SHADERS ${output})
endfunction()

function(compile_shaders result)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/shaders ${PROJECT_BINARY_DIR}/generated)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*/*.comp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
  foreach(source IN LISTS sources)
    get_filename_component(stem ${source} NAME_WE)
    file(STRINGS ${source} line REGEX "^// permute:")
    string(REPLACE "// permute:" "" line "${line}")
    separate_arguments(axes UNIX_COMMAND "${line}")
    compile_permutations(${source} ${stem} "${axes}" "")
  endforeach()
  get_property(compiled GLOBAL PROPERTY COMPILED_SHADERS)

  # A removed kernel must not linger: --shaders refuses files that it does not know.
  file(GLOB stale ${PROJECT_BINARY_DIR}/shaders/*.spv)
  list(REMOVE_ITEM stale ${compiled})
  if(stale)
    file(REMOVE ${stale})
  endif()
  set(${result} ${compiled} PARENT_SCOPE)
endfunction()
