find_package(OpenCV CONFIG REQUIRED COMPONENTS features2d ximgproc)

add_library(fathom_timings STATIC timings.cc)
target_link_libraries(fathom_timings PUBLIC fathom_program)
add_custom_target(benchmarks)

# fathom-NAME from NAME.cc, with the libraries that follow.
function(add_benchmark name)
  add_executable(fathom-${name} ${name}.cc)
  target_link_libraries(fathom-${name} PRIVATE fathom_timings ${ARGN})
  set_target_properties(fathom-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(benchmarks fathom-${name})
endfunction()

add_benchmark(ablate fathom_trainer)
add_benchmark(augment)
add_benchmark(backbone)
add_benchmark(changes fathom_disturb)
add_benchmark(databases)
add_benchmark(figures fathom_starter)
add_benchmark(interfaces fathom_client test_support)
add_benchmark(motion fathom_starter)
add_benchmark(speed fathom_client opencv_features2d opencv_ximgproc)
