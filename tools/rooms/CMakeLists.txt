add_executable(fathom-rooms main.cc)
target_link_libraries(fathom-rooms PRIVATE fathom_program)
