file(GLOB sources CONFIGURE_DEPENDS *.c commands/*.c)
file(GLOB commands RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/commands commands/*.c)
list(TRANSFORM commands REPLACE "(.*)\\.c" "COMMAND(\\1_command)\n")
list(JOIN commands "" commands)
file(CONFIGURE OUTPUT commands.inc CONTENT "${commands}")
get_property(parts GLOBAL PROPERTY lifeguard_parts)

add_executable(lifeguard-command ${sources})
set_target_properties(lifeguard-command PROPERTIES
    OUTPUT_NAME lifeguard RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(lifeguard-command PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(lifeguard-command PRIVATE LIFEGUARD_VERSION="${PROJECT_VERSION}")
target_link_libraries(lifeguard-command PRIVATE allocator ${parts})
install(TARGETS lifeguard-command)

install(FILES completion/lifeguard DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES completion/_lifeguard DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)

# The page is made by running the command, which a sanitizer would only slow.
if(NOT LIFEGUARD_SANITIZE)
    add_custom_command(OUTPUT lifeguard.1
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual/make-page $<TARGET_FILE:lifeguard-command>
                lifeguard.1
        DEPENDS lifeguard-command manual/make-page manual/lifeguard.1.scd)
    add_custom_target(man-page ALL DEPENDS lifeguard.1)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lifeguard.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
