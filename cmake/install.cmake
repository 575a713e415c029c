include(CMakePackageConfigHelpers)

install(TARGETS fathom fathom-server fathom-train fathom-rooms)
if(FATHOM_VIDEO)
  install(TARGETS fathom-video)
endif()

foreach(name engine starter proto tls client server embedded)
  add_library(fathom::${name} ALIAS fathom_${name})
  set_target_properties(fathom_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS fathom_${name} EXPORT fathom-targets ARCHIVE DESTINATION lib)
endforeach()
install(DIRECTORY client engine proto starter DESTINATION include/fathom FILES_MATCHING PATTERN *.h
        PATTERN *-inl.h EXCLUDE REGEX "/(client/cli|proto/fathom|starter/(make|model))$" EXCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/generated/fathom DESTINATION include FILES_MATCHING PATTERN *.h)
install(DIRECTORY proto/fathom DESTINATION share/fathom/proto)
install(FILES LICENSE starter/README.md DESTINATION share/fathom)

cmake_path(SET dependency_prefix NORMALIZE ${absl_DIR}/../../..)
configure_file(cmake/fathom-config.cmake.in fathom-config.cmake @ONLY)
write_basic_package_version_file(fathom-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT fathom-targets NAMESPACE fathom:: DESTINATION lib/cmake/fathom)
install(FILES cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/fathom-config.cmake
              ${PROJECT_BINARY_DIR}/fathom-config-version.cmake DESTINATION lib/cmake/fathom)
