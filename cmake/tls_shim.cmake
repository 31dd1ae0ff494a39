# Debian's CivetWeb 1.15 loads OpenSSL under names that only libssl-dev installs, and asks it for a
# function that OpenSSL 3 renamed. Where that is so, two stand-in libraries put both right;
# exporter/http/tls_library.cpp loads them. Set HCA_CIVETWEB_TLS_WORKS to skip the test.
include(CheckCSourceRuns)
include(CMakePushCheckState)

cmake_push_check_state(RESET)
set(CMAKE_REQUIRED_LIBRARIES ${civetweb_library})
check_c_source_runs("
  #include <civetweb.h>
  int main(void) { return mg_init_library(MG_FEATURES_TLS) == 0; }" HCA_CIVETWEB_TLS_WORKS)
cmake_pop_check_state()
if(HCA_CIVETWEB_TLS_WORKS)
  return()
endif()

set(tls_shim_destination ${CMAKE_INSTALL_LIBDIR}/hca-exporter)
foreach(name ssl crypto)
  # Found by path, because -l${name} could find the stand-in itself.
  find_library(real_${name}_library ${name} REQUIRED)
  add_library(tls-shim-${name} SHARED cmake/tls_shim.c)
  set_target_properties(tls-shim-${name} PROPERTIES
                        OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tls-shim)
  target_link_libraries(tls-shim-${name} PRIVATE -Wl,--no-as-needed ${real_${name}_library})
  add_dependencies(exporter tls-shim-${name})
  install(TARGETS tls-shim-${name} LIBRARY DESTINATION ${tls_shim_destination})
endforeach()
target_compile_definitions(tls-shim-ssl PRIVATE STANDS_IN_FOR_LIBSSL)

# Both places are relative to the program, so that a build or an installed tree can be moved.
file(RELATIVE_PATH tls_shim_installed
     ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/hca-exporter)
set_source_files_properties(exporter/http/tls_library.cpp PROPERTIES
                            COMPILE_DEFINITIONS HCA_TLS_SHIM="${tls_shim_installed}:tls-shim")
