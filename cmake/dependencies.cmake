# What the libraries link. The installed package reads this file too.
find_package(absl CONFIG REQUIRED)
find_package(CURL REQUIRED)
find_package(dnnl CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(JPEG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenCV CONFIG REQUIRED COMPONENTS core imgproc imgcodecs)
find_package(OpenSSL REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(TIFF REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(fathom_formats REQUIRED IMPORTED_TARGET lcms2>=2.14 libheif>=1.19 libisal libwebp
                  libwebpdemux zlib)
# The pkg-config file of matio names one that conda-forge lacks.
find_library(fathom_matio matio REQUIRED)
