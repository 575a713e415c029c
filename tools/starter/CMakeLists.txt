add_library(fathom_starter_maker STATIC condense.cc outdoors.cc)
target_link_libraries(fathom_starter_maker PUBLIC fathom_trainer)

add_executable(fathom-make-starter main.cc)
target_link_libraries(fathom-make-starter PRIVATE fathom_starter_maker)
set_target_properties(fathom-make-starter PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
