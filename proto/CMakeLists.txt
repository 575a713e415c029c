set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

# The messages stand apart from the stubs, so that the service core does not link gRPC.
add_library(fathom_messages STATIC fathom/v1/depth.proto)
target_link_libraries(fathom_messages PUBLIC protobuf::libprotobuf)
target_include_directories(fathom_messages SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>
                                                         $<INSTALL_INTERFACE:include>)
protobuf_generate(TARGET fathom_messages PROTOC_OUT_DIR ${generated})

add_library(fathom_proto STATIC fathom/v1/depth.proto)
target_link_libraries(fathom_proto PUBLIC fathom_messages gRPC::grpc++)
protobuf_generate(
  TARGET fathom_proto
  PROTOC_OUT_DIR ${generated}
  LANGUAGE grpc
  GENERATE_EXTENSIONS .grpc.pb.h .grpc.pb.cc
  PLUGIN "protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>")
