# The client library needs only this part.
file(GLOB base_sources CONFIGURE_DEPENDS base/*.cc)
add_library(fathom_base STATIC ${base_sources})
target_include_directories(fathom_base PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                                              $<INSTALL_INTERFACE:include/fathom>)
target_compile_features(fathom_base PUBLIC cxx_std_20)
target_link_libraries(
  fathom_base
  PUBLIC absl::cleanup absl::function_ref absl::status absl::statusor absl::str_format absl::strings
         opencv_core
  PRIVATE absl::crc32c OpenSSL::Crypto PkgConfig::fathom_isal)
unite(fathom_base)
# The tests of threads link their own copies of these files.
set_source_files_properties(base/parallel.cc base/team.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(REMOVE_ITEM sources ${base_sources})
add_library(fathom_engine STATIC ${sources})
target_link_libraries(
  fathom_engine
  PUBLIC fathom_base Eigen3::Eigen nlohmann_json::nlohmann_json opencv_imgcodecs opencv_imgproc
  PRIVATE CURL::libcurl hwy::hwy JPEG::JPEG PkgConfig::fathom_formats PkgConfig::fathom_isal
          ${fathom_matio} TIFF::TIFF yaml-cpp::yaml-cpp)
# Vector code is built for the baseline, AVX2 and two levels of AVX-512 (NEON on Arm), and chosen at
# run time. The other targets would add build time and no speed; scalable vectors can't be members.
target_compile_definitions(
  fathom_engine
  PUBLIC
    "$<BUILD_INTERFACE:HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_ALL_SVE)>")
precompile(fathom_engine)
# Otherwise GCC copies each accumulator twice in every round of the inner loop.
set_source_files_properties(simd/byte_product.cc PROPERTIES COMPILE_OPTIONS
                                                            $<$<CXX_COMPILER_ID:GNU>:-fno-tree-coalesce-vars>)
unite(fathom_engine)

set(detector ${CMAKE_CURRENT_SOURCE_DIR}/stages/changes/detector.safetensors)
file(SHA256 ${detector} checksum)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${detector})
set_source_files_properties(
  stages/changes/built_in.cc PROPERTIES COMPILE_DEFINITIONS FATHOM_CHANGE_DETECTOR="${detector}"
                                 COMPILE_OPTIONS -Wa,--defsym,detector_${checksum}=1)
