include(CMakePackageConfigHelpers)

install(TARGETS fathom fathom-server fathom-train fathom-rooms)
if(FATHOM_VIDEO)
  install(TARGETS fathom-video)
endif()

foreach(name base engine starter messages proto tls client service server embedded)
  add_library(fathom::${name} ALIAS fathom_${name})
  set_target_properties(fathom_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS fathom_${name} EXPORT fathom-targets ARCHIVE DESTINATION lib)
endforeach()
# The public API is the headers that docs/api.md names, and those that they include.
set(public_headers
    client/client.h
    client/connect.h
    client/embedded.h
    common/tls.h
    engine/base/camera.h
    engine/base/distortion.h
    engine/base/files.h
    engine/base/given_camera.h
    engine/base/measurements.h
    engine/base/stage_times.h
    engine/base/status.h
    engine/base/view_range.h
    engine/estimator.h
    engine/io/hub/download.h
    engine/io/image/exif.h
    engine/io/image/image.h
    engine/model/method.h
    engine/model/model.h
    engine/model/store.h
    engine/stages/judge/verdict.h
    engine/stereo/stereo.h
    engine/stream/depth_stream.h
    proto/views.h
    starter/starter.h)
foreach(header IN LISTS public_headers)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${header} DESTINATION include/fathom/${folder})
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/generated/fathom DESTINATION include FILES_MATCHING PATTERN *.h)
install(DIRECTORY proto/fathom DESTINATION share/fathom/proto)
install(FILES LICENSE starter/README.md DESTINATION share/fathom)

cmake_path(SET dependency_prefix NORMALIZE ${absl_DIR}/../../..)
configure_file(tools/cmake/fathom-config.cmake.in fathom-config.cmake @ONLY)
write_basic_package_version_file(fathom-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT fathom-targets NAMESPACE fathom:: DESTINATION lib/cmake/fathom)
install(FILES tools/cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/fathom-config.cmake
              ${PROJECT_BINARY_DIR}/fathom-config-version.cmake DESTINATION lib/cmake/fathom)
