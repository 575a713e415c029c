add_library(fathom_client STATIC client.cc connect.cc frame_relay.cc)
target_link_libraries(fathom_client PUBLIC fathom_proto fathom_tls)
unite(fathom_client)

add_library(fathom_embedded STATIC embedded.cc)
target_link_libraries(fathom_embedded PUBLIC fathom_client fathom_server)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cc)
list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
add_library(fathom_cli STATIC ${sources})
target_link_libraries(fathom_cli PUBLIC fathom_embedded fathom_program)
unite(fathom_cli)

add_executable(fathom cli/main.cc)
target_link_libraries(fathom PRIVATE fathom_cli)
