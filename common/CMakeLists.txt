# What the command line, HTTP and Python share.
add_library(fathom_edge STATIC option_values.cc output_formats.cc reply_summary.cc request_options.cc)
target_link_libraries(fathom_edge PUBLIC fathom_engine fathom_messages)
unite(fathom_edge)

add_library(fathom_program STATIC cli11.cc printable.cc progress.cc request_flags.cc run.cc score_table.cc)
target_link_libraries(
  fathom_program
  PUBLIC fathom_edge CLI11::CLI11
  PRIVATE absl::log_globals absl::log_initialize absl::log_sink absl::log_sink_registry
          indicators::indicators)
target_compile_definitions(fathom_program PUBLIC CLI11_COMPILE PRIVATE FATHOM_VERSION="${PROJECT_VERSION}")

add_library(fathom_tls STATIC tls.cc)
target_link_libraries(fathom_tls PUBLIC fathom_base gRPC::grpc++ OpenSSL::SSL)
