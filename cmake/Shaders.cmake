# Compiles each kernel once for every combination of the axes in its "// permute:" line.
# The tags go into the file name, as in gradient.f16.p32.packed.spv. An axis with one choice is
# also compiled without it. With a + before its name, such an axis applies only to the forms that
# have the last choice of the axis before it.
find_program(GLSLC glslc REQUIRED)

file(READ ${PROJECT_SOURCE_DIR}/kernels/axes.json KERNEL_AXES)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels/axes.json)

function(compile_permutations source stem axes defines)
  if(axes)
    list(POP_FRONT axes axis)
    string(REPLACE "+" "" axis ${axis})
    set(unconditional ${axes})
    if(axes MATCHES "^[+]")
      list(POP_FRONT unconditional)
    endif()
    string(JSON count ERROR_VARIABLE unknown LENGTH "${KERNEL_AXES}" ${axis})
    if(unknown)
      message(FATAL_ERROR "${source}: kernels/axes.json has no axis '${axis}'")
    endif()
    if(count EQUAL 1)
      compile_permutations(${source} ${stem} "${unconditional}" "${defines}")
    endif()
    math(EXPR last "${count} - 1")
    foreach(index RANGE ${last})
      string(JSON tag MEMBER "${KERNEL_AXES}" ${axis} ${index})
      string(JSON define GET "${KERNEL_AXES}" ${axis} ${tag})
      set(rest ${unconditional})
      if(index EQUAL last)
        set(rest ${axes})
      endif()
      compile_permutations(${source} ${stem}.${tag} "${rest}" "${defines};-D${define}")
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
