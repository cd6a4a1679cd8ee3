find_package(GTest REQUIRED)
find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
# The system's Python, which has the distribution's NumPy and pytest.
find_program(TEST_PYTHON python3 HINTS /usr/bin REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS */*_test.cpp)
add_executable(unit_tests ${sources})
target_include_directories(unit_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(unit_tests PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
target_compile_options(unit_tests PRIVATE -O0)
target_link_libraries(unit_tests PRIVATE pyro_explosion GTest::gmock GTest::gtest_main
  ${RAPIDCHECK_LIBRARY})
add_test(NAME unit COMMAND unit_tests --gtest_brief=1)
set_tests_properties(unit PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")

add_executable(gate_simulation analysis/gate_simulation.cpp)
target_link_libraries(gate_simulation PRIVATE pyro_analysis)
add_test(NAME gate_simulation COMMAND gate_simulation 1010)

add_library(fake_nvml SHARED program/fake_nvml.cpp)
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fake_nvml)

file(GLOB suites CONFIGURE_DEPENDS program/test_*.py)
foreach(suite IN LISTS suites)
  get_filename_component(name ${suite} NAME_WE)
  string(REPLACE test_ program. name ${name})
  add_test(NAME ${name} COMMAND ${TEST_PYTHON} -B -m pytest -q -p no:cacheprovider ${suite})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "PYROBENCH_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
# These time the device or wait for it, and a software device uses every core.
set_tests_properties(program.compare program.micro program.resume program.run program.tune
  PROPERTIES RUN_SERIAL ON)
# The longest first, so that the two lanes end together.
set_tests_properties(unit program.verify program.physics PROPERTIES COST 1)
