file(GLOB sources CONFIGURE_DEPENDS core/*.cc)
add_library(fathom_service STATIC ${sources})
target_link_libraries(fathom_service PUBLIC fathom_messages fathom_starter prometheus-cpp::core)
unite(fathom_service)

add_library(fathom_server STATIC grpc/depth_service.cc grpc/server.cc)
target_link_libraries(fathom_server PUBLIC fathom_service fathom_proto fathom_tls)
unite(fathom_server)

add_subdirectory(http)

add_library(fathom_server_cli STATIC command_line.cc flags.cc)
target_link_libraries(fathom_server_cli PUBLIC fathom_server PRIVATE fathom_http fathom_program absl::log
                                                gRPC::grpc++_reflection prometheus-cpp::pull)
unite(fathom_server_cli)

add_executable(fathom-server main.cc)
target_link_libraries(fathom-server PRIVATE fathom_server_cli)
