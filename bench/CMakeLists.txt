find_package(OpenCV CONFIG REQUIRED COMPONENTS features2d ximgproc)

add_executable(fathom-speed speed.cc)
target_link_libraries(fathom-speed PRIVATE fathom_client fathom_program opencv_features2d
                                           opencv_ximgproc)
add_executable(fathom-ablate ablate.cc)
target_link_libraries(fathom-ablate PRIVATE fathom_trainer)

set_target_properties(fathom-speed fathom-ablate PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                            ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(benchmarks DEPENDS fathom-speed fathom-ablate)
