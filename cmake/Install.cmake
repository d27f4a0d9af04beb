# What lets other projects find an installed copy. Each library installs its own files.

include(CMakePackageConfigHelpers)

# lifeguard_install_pkg_config(NAME): installs NAME.pc from NAME.pc.in. Its paths are relative to
# the file, so that it is right under any prefix that the install is given.
function(lifeguard_install_pkg_config name)
    file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
         ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    configure_file(${name}.pc.in ${name}.pc @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc
            DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

write_basic_package_version_file(lifeguard-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT lifeguard-targets NAMESPACE lifeguard::
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/lifeguard)
install(FILES cmake/lifeguard-config.cmake ${PROJECT_BINARY_DIR}/lifeguard-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/lifeguard)
