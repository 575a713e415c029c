cmake_minimum_required(VERSION 3.28)
project(fathom VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_POSITION_INDEPENDENT_CODE ON) # So that users can link it into a plug-in.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-sign-compare
                    -fno-math-errno -fno-semantic-interposition)
# Every library that is loaded costs start-up time.
add_link_options(LINKER:--as-needed)

option(FATHOM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
if(FATHOM_SANITIZE)
  # Checks of null, alignment and pointer arithmetic in each of Eigen's expressions would take hours.
  add_compile_options(-O1 -g1 -w -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
                      -fno-sanitize=null,alignment,object-size,vptr,pointer-overflow,nonnull-attribute
                      -fno-sanitize-address-use-after-scope)
  add_link_options(-fsanitize=address,undefined)
  # Abseil's containers must keep the layout that its libraries were built with.
  add_compile_definitions(NDEBUG NDEBUG_SANITIZER _GLIBCXX_ASSERTIONS)
endif()

include(tools/cmake/dependencies.cmake)
include(tools/cmake/unity.cmake)
find_package(CLI11 CONFIG REQUIRED)
find_package(indicators CONFIG REQUIRED)

# Headers after the target's name are precompiled too.
function(precompile target)
  target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tools/cmake/common_headers.h ${ARGN})
endfunction()

option(BUILD_TESTING "Build the tests, the benchmarks and the tools" ON)
add_subdirectory(engine)
add_subdirectory(proto)
add_subdirectory(common)
add_subdirectory(starter)
add_subdirectory(trainer)
add_subdirectory(server)
add_subdirectory(client)
add_subdirectory(tools/rooms)
add_custom_target(programs DEPENDS fathom fathom-server fathom-train fathom-rooms)

option(FATHOM_VIDEO "Build fathom-video, which links FFmpeg" ON)
if(FATHOM_VIDEO)
  add_subdirectory(client/video)
  add_dependencies(programs fathom-video)
endif()

option(FATHOM_PYTHON "Build the extension module of the Python package" ${BUILD_TESTING})
if(FATHOM_PYTHON)
  add_subdirectory(client/python)
endif()

include(tools/cmake/install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(tools/change_detector)
  add_subdirectory(tools/starter)
  add_subdirectory(examples EXCLUDE_FROM_ALL) # For the linter. A test builds them as a user would.
endif()
