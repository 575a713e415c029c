add_library(fathom_client STATIC client.cc connect.cc)
target_link_libraries(fathom_client PUBLIC fathom_proto fathom_tls)

add_library(fathom_embedded STATIC embedded.cc)
target_link_libraries(fathom_embedded PUBLIC fathom_client fathom_server)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cc)
add_executable(fathom ${sources})
target_link_libraries(fathom PRIVATE fathom_embedded fathom_program)
