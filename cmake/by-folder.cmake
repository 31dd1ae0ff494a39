# Most of the time of the compiler and of clang-tidy goes into headers, so the sanitizer builds and
# the linter read them once for each folder. Two files of a folder therefore cannot use the same
# private name. The ordinary build shows that each file includes the project headers that it uses.
get_directory_property(test_targets DIRECTORY tests BUILDSYSTEM_TARGETS)
list(FILTER test_targets INCLUDE REGEX "^unit-(model|collectors|exporter)")

foreach(target base model collectors exporter ${test_targets})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes an included source for a header, in which a private type would be a mistake.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    get_filename_component(folder ${source} DIRECTORY)
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
    string(REPLACE / - folder ${folder})
    set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
endforeach()
