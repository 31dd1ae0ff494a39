# Compiles through ccache where it is installed, so that clones in other folders share their work.
# Clang refuses a precompiled header from elsewhere, and only a build by folder has none.
find_program(HCA_CCACHE ccache)
if(HCA_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER
   AND (HCA_BY_FOLDER OR CMAKE_CXX_COMPILER_ID STREQUAL GNU))
  # With the compiler's own list of headers, a miss costs no second pass of the preprocessor.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
      CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros ${HCA_CCACHE})
  set(CMAKE_C_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()
