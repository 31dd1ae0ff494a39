# Builds ISA-L with its own makefile, which knows the assembly files of each processor. It writes
# into its tree, so it gets a copy.
find_program(make_program NAMES gmake make REQUIRED)
find_program(nasm_program nasm)

set(tree ${PROJECT_BINARY_DIR}/isa-l)
file(COPY ${isa-l_source}/ DESTINATION ${tree})
file(COPY ${isa-l_source}/include/ DESTINATION ${PROJECT_BINARY_DIR}/include/isa-l)

set(processor host_cpu=${CMAKE_SYSTEM_PROCESSOR})
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND NOT nasm_program)
  message(NOTICE "Without nasm, ISA-L is built from its portable C, and compresses more slowly.")
  set(processor arch=noarch)
endif()

add_custom_command(OUTPUT ${tree}/bin/isa-l.a WORKING_DIRECTORY ${tree} VERBATIM
  COMMAND ${make_program} --silent -f Makefile.unx lib "units=igzip crc" ${processor} DEBUG=
          DEBUG_nasm= have_threads=n "CC=${CMAKE_C_COMPILER} -fPIC -w" AR=${CMAKE_AR})
add_custom_target(isa-l-archive DEPENDS ${tree}/bin/isa-l.a)
add_dependencies(isa-l isa-l-archive)
set_target_properties(isa-l PROPERTIES INTERFACE_INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/include)
# Some of its assembly files do not say that they need no executable stack.
target_link_libraries(isa-l INTERFACE ${tree}/bin/isa-l.a -Wl,-z,noexecstack)
