add_library(fathom_starter_maker STATIC condense.cc general_decoder.cc outdoors.cc recalibrate.cc)
target_link_libraries(fathom_starter_maker PUBLIC fathom_trainer)

add_executable(fathom-make-starter main.cc)
add_executable(fathom-make-outdoors write_outdoors.cc)
foreach(program fathom-make-starter fathom-make-outdoors)
  target_link_libraries(${program} PRIVATE fathom_starter_maker)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
