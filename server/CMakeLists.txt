file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/(main|flags)\\.cc$")
add_library(fathom_server STATIC ${sources})
target_link_libraries(fathom_server PUBLIC fathom_proto fathom_starter fathom_tls prometheus-cpp::core)
precompile(fathom_server <fathom/v1/depth.grpc.pb.h> <grpcpp/grpcpp.h>)

add_executable(fathom-server flags.cc main.cc)
target_link_libraries(fathom-server PRIVATE fathom_server fathom_program absl::log gRPC::grpc++_reflection
                                            prometheus-cpp::pull)
