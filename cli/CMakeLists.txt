add_executable(lifeguard-command
    command.c main.c
    commands/check.c commands/compare.c commands/demo.c commands/diagnose.c commands/list.c
    commands/probe.c commands/run.c commands/show.c commands/simulate.c commands/top.c
    commands/watch.c commands/record.c commands/workshop.c
    commands/fleet/fleet.c commands/fleet/results.c commands/fleet/set.c commands/fleet/shared.c
    commands/fleet/status.c commands/fleet/submit.c commands/fleet/work.c
    options/flag.c options/output.c options/probe.c options/report.c options/run.c
    options/scenario.c options/scenario_files.c options/serve.c options/simulate.c options/trace.c
    options/watched_jvm.c)
set_target_properties(lifeguard-command PROPERTIES
    OUTPUT_NAME lifeguard RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(lifeguard-command PRIVATE .)
target_compile_definitions(lifeguard-command PRIVATE LIFEGUARD_VERSION="${PROJECT_VERSION}")
target_link_libraries(lifeguard-command PRIVATE allocator
    base monitor diagnose PkgConfig::zlib top probe fleet scenario_format check scenario_run
    record scenario_simulate studies web_report web_workshop)
lifeguard_precompile(lifeguard-command)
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
