# A virtual environment that happens to be active must not replace the build's own Python.
set(Python_FIND_VIRTUALENV STANDARD)
find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
find_package(nanobind CONFIG REQUIRED HINTS ${Python_SITELIB}/nanobind/cmake)

nanobind_add_module(_native STABLE_ABI NB_DOMAIN fathom NB_SUPPRESS_WARNINGS gil.cc module.cc programs.cc services.cc)
target_compile_options(nanobind-static-abi3 PRIVATE -w) # These sources are the library's own.
target_link_libraries(_native PRIVATE fathom_cli fathom_server_cli fathom_trainer)
target_compile_definitions(_native PRIVATE FATHOM_VERSION="${PROJECT_VERSION}")
# Other packages have their own protobuf and OpenCV, so the module exports none of its symbols.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
