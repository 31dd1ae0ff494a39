# The one way in which a library is found, or else built from its source.
include(FetchContent)
find_package(PkgConfig REQUIRED)
if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()

set(HCA_SOURCES /usr/local/src/hca-exporter CACHE PATH
    "Holds a folder of source for any library that should not be downloaded")

# Makes the target library::NAME from the first of these that there is:
#
#   1. the system's library, if pkg-config knows every MODULE, or if the system has the HEADER;
#   2. the source in HCA_SOURCES/NAME;
#   3. the source at URL, which must have this SHA256.
#
# INCLUDE and the patterns in COMPILE are relative to the source. A library that is built from
# source is the target NAME, and NAME_source is set to its folder.
function(hca_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;URL;SHA256;INCLUDE" "MODULE;COMPILE")
  if(arg_MODULE)
    pkg_check_modules(system_${name} QUIET IMPORTED_TARGET GLOBAL ${arg_MODULE})
    if(system_${name}_FOUND)
      add_library(library::${name} ALIAS PkgConfig::system_${name})
      return()
    endif()
  elseif(arg_HEADER)
    find_path(${name}_directory ${arg_HEADER} PATH_SUFFIXES utf8cpp)
    if(${name}_directory)
      add_library(library::${name} INTERFACE IMPORTED GLOBAL)
      target_include_directories(library::${name} INTERFACE ${${name}_directory})
      return()
    endif()
  endif()

  set(source ${HCA_SOURCES}/${name})
  if(NOT IS_DIRECTORY ${source})
    message(NOTICE "Taking ${name} from ${arg_URL}. With no internet, unpack it in ${source}.")
    # The libraries' own CMake files are not run: they build far more, and age badly.
    FetchContent_Declare(${name} URL ${arg_URL} URL_HASH SHA256=${arg_SHA256} SOURCE_SUBDIR none)
    FetchContent_MakeAvailable(${name})
    set(source ${${name}_SOURCE_DIR})
  endif()
  set(${name}_source ${source} PARENT_SCOPE)

  if(arg_COMPILE)
    list(TRANSFORM arg_COMPILE PREPEND ${source}/ REGEX "^[^/]")
    file(GLOB files ${arg_COMPILE})
    add_library(${name} STATIC ${files})
    target_include_directories(${name} SYSTEM PUBLIC ${source}/${arg_INCLUDE})
    # Our warnings and sanitizers are for our code.
    target_compile_options(${name} PRIVATE -w -fno-sanitize=all -ffunction-sections)
    set_target_properties(${name} PROPERTIES CXX_STANDARD 17)
  else()
    add_library(${name} INTERFACE)
    target_include_directories(${name} SYSTEM INTERFACE ${source}/${arg_INCLUDE})
  endif()
  add_library(library::${name} ALIAS ${name})
endfunction()
