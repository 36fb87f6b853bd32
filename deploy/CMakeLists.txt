# `cmake --install build`, and a Debian package from `cpack` in build/.
include(GNUInstallDirs)

set(man_page ${CMAKE_CURRENT_BINARY_DIR}/kith.1.gz)
set(completion ${CMAKE_CURRENT_BINARY_DIR}/kith.bash)
install(CODE "
    execute_process(COMMAND \"$<TARGET_FILE:kith>\" manual man COMMAND gzip -9n
                    OUTPUT_FILE \"${man_page}\" COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND \"$<TARGET_FILE:kith>\" manual bash
                    OUTPUT_FILE \"${completion}\" COMMAND_ERROR_IS_FATAL ANY)")

install(TARGETS kith)
install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${completion} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME kith)
install(DIRECTORY ../proto DESTINATION ${CMAKE_INSTALL_DATADIR}/kith
        FILES_MATCHING PATTERN *.proto)
install(FILES kith.conf DESTINATION ${CMAKE_INSTALL_DATADIR}/kith)
install(DIRECTORY monitoring DESTINATION ${CMAKE_INSTALL_DATADIR}/kith)
install(FILES ../README.md ../CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ../docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES kith.service DESTINATION lib/systemd/system)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The kith maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "stream processor for link locality and recommendations")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "kith reads crawl and rating events from Kafka or from files, and publishes\nlink-locality counters, closeness rankings and recommendations.")
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_STRIP_FILES ON)
include(CPack)
