# Every library that the program uses. The pinned versions are those that the tests run with.
include(cmake/library.cmake)

# Every distribution has these. libibverbs and libcurl are loaded at run time, so only their
# headers are used.
find_package(Threads REQUIRED)
pkg_check_modules(kernel_libraries REQUIRED IMPORTED_TARGET libibmad libibumad libmnl)
find_path(verbs_directory infiniband/verbs.h REQUIRED)
find_path(curl_directory curl/curl.h REQUIRED)
pkg_check_modules(openssl REQUIRED IMPORTED_TARGET openssl>=1.1.1)
pkg_check_modules(libcrypt REQUIRED IMPORTED_TARGET libcrypt)

hca_library(cli11 HEADER CLI/CLI.hpp INCLUDE include
  URL https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.1.2.tar.gz
  SHA256 26291377e892ba0e5b4972cdfd4a2ab3bf53af8dac1f4ea8fe0d1376b625c8cb)

hca_library(expected HEADER tl/expected.hpp INCLUDE include
  URL https://github.com/TartanLlama/expected/archive/refs/tags/v1.0.0.tar.gz
  SHA256 8f5124085a124113e75e3890b4e923e3a4de5b26a973b891b3deb40e19c03cee)

hca_library(json HEADER nlohmann/json_fwd.hpp INCLUDE include
  URL https://github.com/nlohmann/json/archive/refs/tags/v3.11.2.tar.gz
  SHA256 d69f9deb6a75e2580465c6c4c5111b89c4dc2fa94e3a85fcd2ffcd9a143d9273)

hca_library(utfcpp HEADER utf8.h INCLUDE source
  URL https://github.com/nemtrif/utfcpp/archive/refs/tags/v3.2.3.tar.gz
  SHA256 3ba9b0dbbff08767bdffe8f03b10e596ca351228862722e4c9d4d126d2865250)

hca_library(fmt MODULE fmt>=9 fmt<10 INCLUDE include COMPILE src/format.cc
  URL https://github.com/fmtlib/fmt/archive/refs/tags/9.1.0.tar.gz
  SHA256 5dea48d1fcddc3ec571ce2058e13910a0d4a6bab4cc09a809d8b1dd1c88ae6f2)
if(fmt_source)
  # GCC 14 warns wrongly about fmt's big integers.
  target_compile_options(fmt INTERFACE -Wno-array-bounds -Wno-stringop-overflow)
endif()

# The system's spdlog was compiled against the system's fmt, so it is of use only with that one.
hca_library(spdlog MODULE spdlog>=1.10 fmt>=9 fmt<10 INCLUDE include COMPILE src/*.cpp
  URL https://github.com/gabime/spdlog/archive/refs/tags/v1.10.0.tar.gz
  SHA256 697f91700237dbae2326b90469be32b876b2b44888302afbc7aceb68bcfe8224)
if(spdlog_source)
  target_compile_definitions(spdlog PUBLIC SPDLOG_COMPILED_LIB SPDLOG_FMT_EXTERNAL)
  target_link_libraries(spdlog PUBLIC library::fmt)
endif()

hca_library(yaml-cpp MODULE yaml-cpp>=0.7 INCLUDE include COMPILE src/*.cpp
  URL https://github.com/jbeder/yaml-cpp/archive/refs/tags/yaml-cpp-0.7.0.tar.gz
  SHA256 43e6a9fcb146ad871515f0d0873947e5d497a1c9c60c58cb102a97b47208b7c3)

hca_library(re2 MODULE re2 INCLUDE . COMPILE re2/*.cc util/rune.cc util/strutil.cc
  URL https://github.com/google/re2/archive/refs/tags/2022-06-01.tar.gz
  SHA256 f89c61410a072e5cbcf8c27e3a778da7d6fd2f2b5b1445cd4f4508bee946ab0f)

hca_library(prometheus-cpp MODULE prometheus-cpp-core>=1.0
  INCLUDE core/include COMPILE core/src/*.cc core/src/detail/*.cc
  URL https://github.com/jupp0r/prometheus-cpp/archive/refs/tags/v1.0.1.tar.gz
  SHA256 593e028d401d3298eada804d252bc38d8cab3ea1c9e88bcd72095281f85e6d16)
if(prometheus-cpp_source)
  include(GenerateExportHeader)
  generate_export_header(prometheus-cpp BASE_NAME PROMETHEUS_CPP_CORE
                         EXPORT_FILE_NAME include/prometheus/detail/core_export.h)
  target_include_directories(prometheus-cpp SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/include)
endif()

hca_library(isa-l MODULE libisal INCLUDE include
  URL https://github.com/intel/isa-l/archive/refs/tags/v2.30.0.tar.gz
  SHA256 bcf592c04fdfa19e723d2adf53d3e0f4efd5b956bb618fed54a1108d76a6eb56)
if(isa-l_source)
  include(cmake/isa-l.cmake)
endif()

# Distributions build CivetWeb without IPv6, or so that it cannot load OpenSSL 3.
hca_library(civetweb INCLUDE include COMPILE ${PROJECT_SOURCE_DIR}/exporter/http/civetweb_build.c
  URL https://github.com/civetweb/civetweb/archive/refs/tags/v1.16.tar.gz
  SHA256 f0e471c1bf4e7804a6cfb41ea9d13e7d623b2bcc7bc1e2a4dd54951a24d60285)
target_include_directories(civetweb PRIVATE ${civetweb_source}/src)
target_compile_definitions(civetweb PRIVATE
  $<IF:$<VERSION_LESS:${openssl_VERSION},3>,OPENSSL_API_1_1,OPENSSL_API_3_0>)
target_link_libraries(civetweb PRIVATE PkgConfig::openssl Threads::Threads ${CMAKE_DL_LIBS})
