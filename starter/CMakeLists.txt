set(model ${CMAKE_CURRENT_SOURCE_DIR}/model)
# The checksum makes a new model a new command, which compiler caches would otherwise miss.
file(SHA256 ${model}/manifest.json checksum)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${model}/manifest.json)
add_library(fathom_starter STATIC starter.cc)
target_link_libraries(fathom_starter PUBLIC fathom_engine)
target_compile_definitions(fathom_starter PRIVATE FATHOM_STARTER="${model}")
target_compile_options(fathom_starter PRIVATE -Wa,--defsym,starter_${checksum}=1)

if(BUILD_TESTING)
  add_library(fathom_starter_maker STATIC make/condense.cc make/outdoors.cc)
  target_link_libraries(fathom_starter_maker PUBLIC fathom_trainer)
  add_executable(fathom-make-starter make/main.cc)
  target_link_libraries(fathom-make-starter PRIVATE fathom_starter_maker)
  set_target_properties(fathom-make-starter PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                       ${CMAKE_CURRENT_BINARY_DIR})
endif()
