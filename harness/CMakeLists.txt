# A library a folder. Each uses only those above it.
function(add_part folder)
  get_filename_component(name ${folder} NAME)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(pyro_${name} STATIC ${sources})
  target_link_libraries(pyro_${name} ${ARGN})
  if(NOT name STREQUAL base)
    target_precompile_headers(pyro_${name} REUSE_FROM pyro_base)
  endif()
endfunction()

add_part(base PUBLIC fmt::fmt glm::glm nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE PNG::PNG ${MINIZIP_LIBRARY} ZLIB::ZLIB ${tinyexr_LIBRARY} ${webp_LIBRARY} ${webpmux_LIBRARY} ${webpdemux_LIBRARY}
  ${utf8proc_LIBRARY} ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS})
# It implements base's headers for files, processes and the host. Another system needs another folder.
file(GLOB linux_sources CONFIGURE_DEPENDS system/*.cpp)
target_sources(pyro_base PRIVATE ${linux_sources})
add_part(scenario PUBLIC pyro_base)
add_part(record PUBLIC pyro_scenario)
add_part(shader PUBLIC pyro_base PRIVATE spirv-cross-glsl spirv-cross-core ${SPIRV_TOOLS_LIBRARY})
add_part(frame PUBLIC pyro_shader)
add_part(gpu PUBLIC pyro_frame)
add_part(trace PUBLIC pyro_gpu)
add_part(workload PUBLIC pyro_trace pyro_record)
add_part(bench PUBLIC pyro_workload PRIVATE benchmark::benchmark)
add_part(tune PUBLIC pyro_bench)
add_part(explain PUBLIC pyro_bench)
add_part(analysis PUBLIC pyro_record)
add_part(report PUBLIC pyro_analysis)
add_part(workloads/custom PUBLIC pyro_bench PRIVATE muparser::muparser)
add_part(git PUBLIC pyro_base)
add_part(capture PUBLIC pyro_base)
add_part(lift PUBLIC pyro_capture pyro_custom)
add_part(workloads/application PUBLIC pyro_capture pyro_workload)
add_part(workloads/explosion PUBLIC pyro_workload pyro_analysis PRIVATE ${tinygltf_LIBRARY} ${tinyobjloader_LIBRARY} ${GLU_LIBRARY})

# A JSON value becomes another type only where the code says so.
target_compile_definitions(pyro_base PUBLIC JSON_USE_IMPLICIT_CONVERSIONS=0)
target_include_directories(pyro_base PUBLIC . workloads)
target_include_directories(pyro_base SYSTEM PRIVATE ${BOOST_MATH_INCLUDE} ${IMATH_INCLUDE} ${STB_INCLUDE} ${UTFCPP_INCLUDE})
target_include_directories(pyro_report SYSTEM PRIVATE ${STB_INCLUDE})
target_include_directories(pyro_record SYSTEM PRIVATE ${BOOST_MATH_INCLUDE})
target_include_directories(pyro_tune SYSTEM PRIVATE ${EIGEN_INCLUDE} ${BOOST_MATH_INCLUDE})
target_compile_definitions(pyro_tune PRIVATE EIGEN_NO_DEBUG EIGEN_MPL2_ONLY)
target_compile_definitions(pyro_shader PRIVATE SPV_ENABLE_UTILITY_CODE)
target_include_directories(pyro_gpu SYSTEM PRIVATE ${VOLK_INCLUDE})
target_include_directories(pyro_gpu PUBLIC ${PROJECT_SOURCE_DIR}/kernels)

# It holds the body of volk, which appears only where its header is first included.
set_source_files_properties(gpu/instance.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

write_capability_rules(${PROJECT_BINARY_DIR}/generated/capability_rules.inc)
target_include_directories(pyro_gpu PRIVATE ${PROJECT_BINARY_DIR}/generated)

compile_shaders(shaders)
embed_files(pyro_shader embeddedShaders ${shaders})
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*)
embed_files(pyro_shader embeddedSources ${sources} RELATIVE_TO ${PROJECT_SOURCE_DIR}/kernels)
file(GLOB scenarios CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scenarios/*.json)
list(FILTER scenarios EXCLUDE REGEX "schema\\.json$")
embed_files(pyro_scenario embeddedScenarios ${scenarios})
embed_files(pyro_explosion embeddedMeshes ${PROJECT_SOURCE_DIR}/scenarios/pyrobench-figure.obj)
file(GLOB assets CONFIGURE_DEPENDS report/assets/*)
embed_files(pyro_report embeddedReportAssets ${assets} ${CHART_JS})

set(version ${PROJECT_BINARY_DIR}/generated/version.cpp)
add_custom_target(pyro_version BYPRODUCTS ${version} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${version}
          -DVERSION=${PROJECT_VERSION} -P ${PROJECT_SOURCE_DIR}/cmake/Version.cmake)
target_sources(pyro_base PRIVATE ${version})
set_source_files_properties(${version} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_dependencies(pyro_base pyro_version)

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
add_executable(pyrobench ${commands})
target_link_libraries(pyrobench PRIVATE pyro_application pyro_lift pyro_explosion pyro_tune pyro_explain pyro_report pyro_git CLI11::CLI11)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS tools/compiler/*.cpp)
add_executable(pyrobench-compile ${sources} shader/spirv.cpp)
target_include_directories(pyrobench-compile PRIVATE . tools)
target_compile_definitions(pyrobench-compile PRIVATE SPV_ENABLE_UTILITY_CODE)
target_link_libraries(pyrobench-compile PRIVATE fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
# In the order of their dependencies. Later releases of glslang have fewer parts.
foreach(part glslang-default-resource-limits SPIRV glslang MachineIndependent GenericCodeGen OGLCompiler OSDependent
             SPIRV-Tools-opt SPIRV-Tools)
  find_library(${part}_LIBRARY lib${part}.a)
  target_link_libraries(pyrobench-compile PRIVATE $<$<BOOL:${${part}_LIBRARY}>:${${part}_LIBRARY}>)
endforeach()
add_dependencies(pyrobench pyrobench-compile)

# The layer is loaded into other people's programs, so it brings its own C++ library, shows them
# none of its symbols, and stays loaded until they end.
file(GLOB sources CONFIGURE_DEPENDS tools/layer/*.cpp)
add_library(pyrobench-layer MODULE ${sources})
target_include_directories(pyrobench-layer PRIVATE . tools)
target_link_libraries(pyrobench-layer PRIVATE nlohmann_json::nlohmann_json glm::glm)
target_link_options(pyrobench-layer PRIVATE -static-libstdc++ -static-libgcc LINKER:-z,nodelete,-z,defs
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/tools/layer/exports.map)
set_target_properties(pyrobench-layer PROPERTIES CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(pyrobench pyrobench-layer)

# Only where OpenVDB is installed. The glob notices when that changes.
file(GLOB openvdb CONFIGURE_DEPENDS /usr/include/openvdb/openvdb.h /usr/local/include/openvdb/openvdb.h)
if(openvdb)
  find_library(OPENVDB_LIBRARY openvdb REQUIRED)
  find_library(TBB_LIBRARY tbb REQUIRED)
  find_library(IMATH_LIBRARY Imath REQUIRED)
  add_executable(pyrobench-vdb tools/vdb/main.cpp)
  target_link_libraries(pyrobench-vdb PRIVATE pyro_base ${OPENVDB_LIBRARY} ${TBB_LIBRARY} ${IMATH_LIBRARY})
  target_compile_options(pyrobench-vdb PRIVATE $<$<CONFIG:Release>:-O1>)
  add_dependencies(pyrobench pyrobench-vdb)
endif()

# Nearly every file includes these. The lint goes without them, and so finds a missing include.
target_precompile_headers(pyro_base PRIVATE <algorithm> <chrono> <filesystem> <functional> <map> <random> <set> <span> <variant>
  <fmt/format.h> <glm/common.hpp> <glm/geometric.hpp> <glm/vec2.hpp> <glm/vec3.hpp> <glm/vec4.hpp> <nlohmann/json.hpp>)
target_precompile_headers(pyrobench REUSE_FROM pyro_base)

# These mostly read and write JSON, which takes twice as long to compile at -O2 and gains nothing.
foreach(target pyro_scenario pyro_shader pyro_record pyro_bench pyro_tune pyro_explain pyro_analysis pyro_report pyro_capture
               pyro_git pyro_lift pyro_application pyrobench pyrobench-compile pyrobench-layer)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()
