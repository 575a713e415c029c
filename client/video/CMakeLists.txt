pkg_check_modules(ffmpeg REQUIRED IMPORTED_TARGET libavcodec>=62.28 libavfilter libavformat libavutil)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(fathom-video ${sources})
target_link_libraries(fathom-video PRIVATE fathom_cli hwy::hwy PkgConfig::fathom_formats PkgConfig::ffmpeg)
unite(fathom-video)
