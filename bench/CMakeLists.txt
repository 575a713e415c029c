find_package(OpenCV CONFIG REQUIRED COMPONENTS features2d ximgproc)

add_executable(fathom-speed speed.cc)
target_link_libraries(fathom-speed PRIVATE fathom_client fathom_program opencv_features2d
                                           opencv_ximgproc)
add_executable(fathom-ablate ablate.cc)
target_link_libraries(fathom-ablate PRIVATE fathom_trainer)

add_executable(fathom-figures figures.cc)
target_link_libraries(fathom-figures PRIVATE fathom_program)

add_executable(fathom-motion motion.cc)
target_link_libraries(fathom-motion PRIVATE fathom_program fathom_starter)

set(benchmarks fathom-motion fathom-speed fathom-ablate fathom-figures)
set_target_properties(${benchmarks} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(benchmarks DEPENDS ${benchmarks})
