find_package(GTest REQUIRED)
find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
# The system's Python, which has the distribution's NumPy and pytest.
find_program(TEST_PYTHON python3 HINTS /usr/bin REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS */*_test.cpp)
set(sanitized_folders "/tests/(shader|frame|custom)/")
set(sanitized_sources ${sources})
list(FILTER sources EXCLUDE REGEX ${sanitized_folders})
list(FILTER sanitized_sources INCLUDE REGEX ${sanitized_folders})
add_executable(unit_tests ${sources})
target_include_directories(unit_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(unit_tests PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
target_compile_options(unit_tests PRIVATE -O0)
target_link_libraries(unit_tests PRIVATE pyro_explosion pyro_tune pyro_explain pyro_report GTest::gmock GTest::gtest_main
  ${RAPIDCHECK_LIBRARY})
add_test(NAME unit COMMAND unit_tests --gtest_brief=1)
set_tests_properties(unit PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1;LP_NUM_THREADS=0")

# The code that reads the user's shaders is compiled a second time for its tests, with
# AddressSanitizer and UBSan. Its objects take the place of those in the libraries.
set(harness ${PROJECT_SOURCE_DIR}/harness)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${harness}/shader/*.cpp ${harness}/frame/*.cpp)
add_library(sanitized_shader OBJECT ${sources})
target_compile_definitions(sanitized_shader PRIVATE SPV_ENABLE_UTILITY_CODE)
set(sanitizers -O0 -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(sanitized_shader PRIVATE ${sanitizers})
target_link_options(sanitized_shader PUBLIC -fsanitize=address,undefined)
target_link_libraries(sanitized_shader PUBLIC pyro_bench)
# No unit test writes a first scenario.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${harness}/workloads/custom/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(starter|guesses)[.]cpp$")
add_library(sanitized_custom OBJECT ${sources})
target_link_libraries(sanitized_custom PUBLIC sanitized_shader muparser::muparser)
add_executable(sanitized_tests ${sanitized_sources})
target_include_directories(sanitized_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sanitized_tests PRIVATE sanitized_shader sanitized_custom GTest::gmock GTest::gtest_main)
# UBSan's checks of every pointer double the time of compiling, so only shader/ and frame/ have them.
target_compile_options(sanitized_custom PUBLIC ${sanitizers} -fno-sanitize=null,alignment,vptr,pointer-overflow)
add_test(NAME sanitized COMMAND sanitized_tests --gtest_brief=1)
# Vulkan's drivers keep some memory until the process ends.
set_tests_properties(sanitized PROPERTIES ENVIRONMENT "ASAN_OPTIONS=detect_leaks=0")

add_executable(gate_simulation analysis/gate_simulation.cpp)
target_link_libraries(gate_simulation PRIVATE pyro_analysis)
add_test(NAME gate_simulation COMMAND gate_simulation)

add_library(fake_nvml SHARED program/fake_nvml.cpp)
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fake_nvml)

add_library(fake_vulkan SHARED program/fake_vulkan.cpp)
target_compile_definitions(fake_vulkan PRIVATE VULKAN_LOADER="${VULKAN_LOADER}")
target_link_libraries(fake_vulkan PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(fake_vulkan PROPERTIES OUTPUT_NAME vulkan SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fake_vulkan)

find_path(DRM_INCLUDE i915_drm.h PATH_SUFFIXES libdrm REQUIRED)
add_library(fake_i915 SHARED program/fake_i915.cpp)
target_include_directories(fake_i915 SYSTEM PRIVATE ${DRM_INCLUDE})

# A Vulkan program for `capture` to watch. Its shaders lie beside it.
file(GLOB sources CONFIGURE_DEPENDS guest/*.cpp)
file(GLOB shaders CONFIGURE_DEPENDS guest/shaders/*.comp)
set(guest_folder ${PROJECT_BINARY_DIR}/guest)
foreach(shader IN LISTS shaders)
  get_filename_component(name ${shader} NAME_WE)
  add_custom_command(OUTPUT ${guest_folder}/${name}.spv DEPENDS ${shader} guest/shaders/common.glsl VERBATIM
    COMMAND ${GLSLC} --target-env=vulkan1.2 ${shader} -o ${guest_folder}/${name}.spv)
  list(APPEND sources ${guest_folder}/${name}.spv)
endforeach()
add_executable(guest ${sources})
target_compile_options(guest PRIVATE -O0)
target_link_libraries(guest PRIVATE ${VULKAN_LOADER} Threads::Threads)
set_target_properties(guest PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${guest_folder})

# This machine as the program reads it, but without the load that the other suites put on it.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/quiet-host/proc)
foreach(path sys proc/meminfo proc/self proc/sys)
  file(CREATE_LINK /${path} ${PROJECT_BINARY_DIR}/quiet-host/${path} SYMBOLIC)
endforeach()

file(GLOB suites CONFIGURE_DEPENDS program/test_*.py)
foreach(suite IN LISTS suites)
  get_filename_component(name ${suite} NAME_WE)
  string(REPLACE test_ program. name ${name})
  add_test(NAME ${name} COMMAND ${TEST_PYTHON} -B -m pytest -q -p no:cacheprovider ${suite})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "PYROBENCH_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
# The longest go first, so that the lanes end together. A cost counts against the seconds that
# the other tests took in an earlier run.
set_tests_properties(unit program.verify PROPERTIES COST 2000)
set_tests_properties(program.adaptive program.check program.look program.manual program.nightly program.report program.passes program.physics program.resume program.run
  program.schemes program.tune PROPERTIES COST 1000)
