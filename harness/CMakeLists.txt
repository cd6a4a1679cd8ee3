# A library a folder. Each uses only those above it.
function(add_part name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(pyro_${name} STATIC ${sources})
  target_link_libraries(pyro_${name} ${ARGN})
endfunction()

add_part(base PUBLIC fmt::fmt glm::glm Threads::Threads
  PRIVATE nlohmann_json::nlohmann_json PNG::PNG ZLIB::ZLIB ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS})
add_part(scenario PUBLIC pyro_base)
add_part(record PUBLIC pyro_scenario)
add_part(gpu PUBLIC pyro_base)
add_part(reference PUBLIC pyro_scenario)
add_part(sim PUBLIC pyro_gpu pyro_scenario)
add_part(bench PUBLIC pyro_sim pyro_reference pyro_record PRIVATE benchmark::benchmark)
add_part(analysis PUBLIC pyro_record)
add_part(tune PUBLIC pyro_bench)
add_part(report PUBLIC pyro_analysis)

target_include_directories(pyro_base PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(pyro_base SYSTEM PRIVATE ${STB_INCLUDE})
target_include_directories(pyro_record SYSTEM PRIVATE ${BOOST_MATH_INCLUDE})
target_include_directories(pyro_gpu SYSTEM PRIVATE ${VOLK_INCLUDE})
target_include_directories(pyro_gpu PUBLIC ${PROJECT_SOURCE_DIR}/kernels)

compile_shaders(shaders)
embed_files(pyro_gpu embeddedShaders ${shaders})
file(GLOB scenarios CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scenarios/*.json)
list(FILTER scenarios EXCLUDE REGEX "schema\\.json$")
embed_files(pyro_scenario embeddedScenarios ${scenarios})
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
target_link_libraries(pyrobench PRIVATE pyro_tune pyro_report CLI11::CLI11)
