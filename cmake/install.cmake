# Everything but the program. Nothing goes outside the prefix: the packages add /etc.
set(data_destination ${CMAKE_INSTALL_DATADIR}/hca-exporter)

install(DIRECTORY config/ DESTINATION ${data_destination} USE_SOURCE_PERMISSIONS
        PATTERN kubernetes EXCLUDE)
file(GLOB dashboards CONFIGURE_DEPENDS dashboards/rdma-*.json)
install(FILES ${dashboards} DESTINATION ${data_destination}/dashboards)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_BINARY_DIR}/THIRD-PARTY-NOTICES DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(FILES packaging/hca-exporter.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/completion.bash RENAME hca-exporter
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# These name the program by its full path, which `cmake --install --prefix` can still change.
function(install_for_systemd name destination)
  string(CONFIGURE [[
    file(READ "@PROJECT_SOURCE_DIR@/systemd/@name@" text)
    string(REPLACE /usr/bin/ "${CMAKE_INSTALL_PREFIX}/@CMAKE_INSTALL_BINDIR@/" text "${text}")
    file(WRITE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/@destination@/@name@" "${text}")
  ]] code @ONLY)
  install(CODE "${code}")
endfunction()
install_for_systemd(hca-exporter.service lib/systemd/system)
file(GLOB drop_ins CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/systemd systemd/*.conf)
foreach(name ${drop_ins})
  install_for_systemd(${name} ${data_destination})
endforeach()
