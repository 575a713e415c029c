set(model ${CMAKE_CURRENT_SOURCE_DIR}/model)
# The checksum makes a new model a new command, which compiler caches would otherwise miss.
# The manifest has the checksums of the other two files.
file(SHA256 ${model}/manifest.json checksum)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${model}/manifest.json)
add_library(fathom_starter STATIC starter.cc)
target_link_libraries(fathom_starter PUBLIC fathom_engine)
target_compile_definitions(fathom_starter PRIVATE FATHOM_STARTER="${model}")
target_compile_options(fathom_starter PRIVATE -Wa,--defsym,starter_${checksum}=1)
