add_library(fathom_disturb STATIC disturb.cc)
target_link_libraries(fathom_disturb PUBLIC fathom_engine)

add_executable(fathom-make-change-detector main.cc revisits.cc)
target_link_libraries(fathom-make-change-detector PRIVATE fathom_disturb fathom_trainer)
set_target_properties(fathom-make-change-detector PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                             ${CMAKE_CURRENT_BINARY_DIR})
