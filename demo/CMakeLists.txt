add_executable(fathom-rooms rooms_main.cc)
target_link_libraries(fathom-rooms PRIVATE fathom_program)
