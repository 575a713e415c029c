cmake_minimum_required(VERSION 3.28)
project(fathom_examples LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(PROJECT_IS_TOP_LEVEL)
  find_package(fathom REQUIRED)
endif()

add_executable(embedded embedded.cc)
target_link_libraries(embedded PRIVATE fathom::engine fathom::starter)

add_executable(remote remote.cc)
target_link_libraries(remote PRIVATE fathom::client)
