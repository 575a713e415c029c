find_package(Boost 1.86 CONFIG REQUIRED COMPONENTS url)

# The page and the API's description are built into the server. The checksums make a changed file
# a changed source, which compiler caches would otherwise miss.
file(GLOB assets CONFIGURE_DEPENDS openapi.json page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
foreach(asset IN LISTS assets)
  cmake_path(GET asset FILENAME name)
  file(SHA1 ${asset} checksum)
  string(MAKE_C_IDENTIFIER "${name}_${checksum}" symbol)
  string(APPEND embeds "FATHOM_EMBED(${symbol}, \"${asset}\");\n")
  string(APPEND rows "{\"${name}\", {${symbol}_begin, ${symbol}_end}},\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/assets.inc
     CONTENT "${embeds}const std::map<std::string_view, std::string_view> kAssets = {\n${rows}};\n")

# The fuzzer links this parser alone.
add_library(fathom_form STATIC form.cc)
target_link_libraries(fathom_form PUBLIC fathom_base PRIVATE Boost::headers)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/form\\.cc$")
add_library(fathom_http STATIC ${sources})
target_link_libraries(fathom_http PUBLIC fathom_service fathom_tls PRIVATE absl::log Boost::url fathom_form fathom_program)
target_compile_definitions(fathom_http PRIVATE BOOST_ASIO_NO_DEPRECATED FATHOM_VERSION="${PROJECT_VERSION}")
unite(fathom_http)
