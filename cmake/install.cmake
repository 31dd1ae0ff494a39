# Everything but the program. Nothing goes outside the prefix: the packages add /etc.
set(data_destination ${CMAKE_INSTALL_DATADIR}/hca-exporter)

# Installs a text file at a path under the prefix. Further arguments are pairs of a text and what
# replaces it.
function(install_edited source path)
  install(CODE "file(READ \"${PROJECT_SOURCE_DIR}/${source}\" text)")
  while(ARGN)
    list(POP_FRONT ARGN old new)
    install(CODE "string(REPLACE \"${old}\" \"${new}\" text \"\${text}\")")
  endwhile()
  install(CODE "file(WRITE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${path}\" \"\${text}\")")
endfunction()

install(DIRECTORY config/ DESTINATION ${data_destination} USE_SOURCE_PERMISSIONS)
file(GLOB dashboards CONFIGURE_DEPENDS dashboards/rdma-*.json)
install(FILES ${dashboards} DESTINATION ${data_destination}/dashboards)
install(FILES packaging/hca-exporter.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/completion.bash RENAME hca-exporter
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# The manual links to the README, the changelog and config/, which are installed in other places.
set(manual ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs/ DESTINATION ${manual})
install(FILES ${PROJECT_BINARY_DIR}/THIRD-PARTY-NOTICES DESTINATION ${manual} OPTIONAL)
foreach(name README.md CHANGELOG.md)
  install_edited(${name} ${manual}/${name} "(docs/" "(")
endforeach()
file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/docs docs/*.md)
foreach(name ${pages})
  install_edited(docs/${name} ${manual}/${name} "(../README.md" "(README.md"
                 "(../CHANGELOG.md" "(CHANGELOG.md" "(../config/" "(../../hca-exporter/")
endforeach()

install(DIRECTORY systemd/hca-exporter.service.d DESTINATION lib/systemd/system)
install(FILES systemd/hca-exporter-setup.service DESTINATION lib/systemd/system)
install(FILES systemd/hca-exporter.sysusers RENAME hca-exporter.conf DESTINATION lib/sysusers.d)

# These name the program by its full path, which `cmake --install --prefix` can still change.
set(program_path /usr/bin/ "\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}/")
install_edited(systemd/hca-exporter.service lib/systemd/system/hca-exporter.service ${program_path})
file(GLOB drop_ins CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/systemd systemd/*.conf)
foreach(name ${drop_ins})
  install_edited(systemd/${name} ${data_destination}/${name} ${program_path})
endforeach()
