find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# Rendered rooms and a model of them, made by the real programs, for every test to read.
set(rooms ${CMAKE_CURRENT_BINARY_DIR}/rooms)
add_custom_command(
  OUTPUT ${rooms}/models/1/manifest.json
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${rooms}
  COMMAND fathom-rooms --out ${rooms}/train --rooms 30 --views 2
  COMMAND fathom-rooms --out ${rooms}/revisit --rooms 6 --views 2 --revisit
  COMMAND fathom-rooms --out ${rooms}/new --rooms 12 --views 1 --first-room 500
  COMMAND fathom-train ${rooms}/train --out ${rooms}/models --fov 63 --backbone none
          > ${rooms}/train.log 2>&1
  DEPENDS fathom-rooms fathom-train
  COMMENT "Rendering and learning the tests' rooms")
if(FATHOM_SANITIZE)
  # Training under the sanitizers takes minutes, so these tests read the release build's rooms.
  set(rooms ${PROJECT_SOURCE_DIR}/build/tests/rooms)
endif()
add_custom_target(test_rooms DEPENDS ${rooms}/models/1/manifest.json)

file(GLOB support CONFIGURE_DEPENDS support/*.cc)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC fathom_program GTest::gmock hwy::hwy)
unite(test_support)
# A benchmark links this library with a main() of its own.
set_source_files_properties(support/main.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_options(test_support PUBLIC -O1) # Tests spend their time in the product.
target_compile_definitions(
  test_support PRIVATE FATHOM_BIN="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" FATHOM_ROOMS="${rooms}"
                       FATHOM_SOURCE="${PROJECT_SOURCE_DIR}")

# Makes NAME_tests from the SOURCES, which are patterns. The folders mirror those of the product.
function(add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  file(GLOB sources CONFIGURE_DEPENDS ${arg_SOURCES})
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE test_support ${arg_LINK})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  unite(${name}_tests)
  add_dependencies(${name}_tests test_rooms)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 1500 LABELS ${name})
endfunction()

add_tests(engine SOURCES engine/*.cc engine/*/*.cc LINK PkgConfig::fathom_formats)
precompile(engine_tests <gmock/gmock.h>)
add_tests(trainer SOURCES trainer/*.cc LINK fathom_trainer)
add_tests(programs SOURCES client/*.cc common/*.cc proto/*.cc server/*.cc system/*.cc LINK fathom_embedded)
add_dependencies(programs_tests programs)
add_custom_target(tests DEPENDS engine_tests trainer_tests programs_tests)
if(FATHOM_VIDEO)
  add_tests(video SOURCES client/video/*.cc)
  add_dependencies(video_tests programs)
  add_dependencies(tests video_tests)
endif()

# These suites call the programs from outside, with the pytest that ./dev test puts on the PATH.
function(add_pytest name folder)
  add_test(NAME ${name} COMMAND python -B -m pytest --quiet ${folder} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1500 LABELS pytest ENVIRONMENT
                                          "no_proxy=127.0.0.1,localhost;FATHOM_BUILD=${PROJECT_BINARY_DIR};FATHOM_ROOMS=${rooms}")
endfunction()
add_pytest(Http http)
add_pytest(Page page)
if(FATHOM_PYTHON)
  # The package is tested as users get it: packed as a wheel, and installed by pip.
  get_directory_property(builder DIRECTORY ${PROJECT_SOURCE_DIR}/client/python DEFINITION Python_EXECUTABLE)
  add_test(NAME Python.Wheel COMMAND ${builder} -B ${PROJECT_SOURCE_DIR}/tools/wheel/assemble.py
                                     ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR}/dist)
  add_pytest(Python.Package python)
  set_tests_properties(Python.Wheel PROPERTIES FIXTURES_SETUP wheel)
  set_tests_properties(Python.Package PROPERTIES FIXTURES_REQUIRED wheel)
endif()

# Our own concurrent code, built again under ThreadSanitizer. gRPC's libraries are not, so code
# that calls them would raise false alarms.
if(NOT FATHOM_SANITIZE)
  set(concurrent engine/base/parallel.cc engine/base/team.cc server/core/memory_budget.cc server/core/model_source.cc
                 server/core/token_check.cc server/core/worker_pool.cc)
  list(TRANSFORM concurrent PREPEND ${PROJECT_SOURCE_DIR}/)
  add_tests(threads SOURCES server/threads/*.cc LINK fathom_starter)
  target_sources(threads_tests PRIVATE ${concurrent})
  target_compile_options(threads_tests PRIVATE -fsanitize=thread -g1)
  target_link_options(threads_tests PRIVATE -fsanitize=thread)
endif()

# Only ./dev fuzz links this; here it is compiled and linted.
add_library(fuzz_main OBJECT fuzz/main.cc)
target_link_libraries(fuzz_main PRIVATE fathom_engine)
# Without libFuzzer, the targets run on their seeds as one more test.
target_sources(engine_tests PRIVATE fuzz/targets.cc fuzz/seeds_test.cc)
target_link_libraries(engine_tests PRIVATE fathom_form)
