set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

add_library(fathom_proto STATIC fathom/v1/depth.proto)
target_link_libraries(fathom_proto PUBLIC gRPC::grpc++ protobuf::libprotobuf)
target_include_directories(fathom_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>
                                                      $<INSTALL_INTERFACE:include>)
protobuf_generate(TARGET fathom_proto PROTOC_OUT_DIR ${generated})
protobuf_generate(
  TARGET fathom_proto
  PROTOC_OUT_DIR ${generated}
  LANGUAGE grpc
  GENERATE_EXTENSIONS .grpc.pb.h .grpc.pb.cc
  PLUGIN "protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>")

add_library(fathom_tls STATIC tls.cc)
target_link_libraries(fathom_tls PUBLIC fathom_engine gRPC::grpc++ PRIVATE OpenSSL::SSL)
