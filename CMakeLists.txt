cmake_minimum_required(VERSION 3.22)
project(pyrobench VERSION 2.0.0 LANGUAGES C CXX
  DESCRIPTION "Benchmarks, checks, tunes and gates Vulkan compute shaders")

option(PYROBENCH_TESTS "Build the tests" OFF)
option(PYROBENCH_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Most of the time of a file goes into the headers of libraries, so files are compiled in batches.
option(CMAKE_UNITY_BUILD "Compile several files at a time" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 30 CACHE STRING "The files in a batch; 0 is a whole library")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion
  -Wold-style-cast -Wnon-virtual-dtor -Wimplicit-fallthrough
  -Wno-missing-field-initializers  # designated initializers leave defaults out on purpose
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>  # GCC 12 reports it inside std::string (GCC bug 105329)
  $<$<BOOL:${PYROBENCH_WERROR}>:-Werror>)

find_package(benchmark 1.7 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(muparser REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(PNG REQUIRED)
find_package(spirv_cross_core REQUIRED)
find_package(spirv_cross_glsl REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_library(SPIRV_TOOLS_LIBRARY libSPIRV-Tools.a REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
foreach(name tinyexr tinygltf tinyobjloader utf8proc webp webpdemux webpmux)
  find_library(${name}_LIBRARY ${name} REQUIRED)
endforeach()
# Only its tessellator is used. Linked statically, that part needs no OpenGL.
find_library(GLU_LIBRARY libGLU.a REQUIRED)
find_library(MINIZIP_LIBRARY libminizip.a REQUIRED)
find_path(BOOST_MATH_INCLUDE boost/math/distributions/students_t.hpp REQUIRED)
find_path(EIGEN_INCLUDE Eigen/Cholesky PATH_SUFFIXES eigen3 REQUIRED)
find_path(IMATH_INCLUDE Imath/half.h REQUIRED)
find_path(STB_INCLUDE stb_image_write.h PATH_SUFFIXES stb REQUIRED)
find_path(UTFCPP_INCLUDE utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
find_path(VOLK_INCLUDE volk.h REQUIRED)
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)

include(cmake/Capabilities.cmake)
include(cmake/Embed.cmake)
include(cmake/Shaders.cmake)
add_subdirectory(harness)
include(cmake/Install.cmake)

if(PYROBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
