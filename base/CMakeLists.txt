lifeguard_part(base
    SOURCES
        agent_path.c background.c deadlock_json.c deadlock_text.c delay_path.c duration.c error.c
        foreign_snapshot.c http_server.c json_text.c listen.c nearest.c output_file.c pool_spec.c
        progress.c stop_signal.c table.c terminal.c text_decoder.c words.c
        yaml_set.c yaml_source.c yaml_syntax.c yaml_tree.c yaml_value.c
    PUBLIC lifeguard_static PkgConfig::glib PkgConfig::jansson Threads::Threads m
    PRIVATE PkgConfig::yaml PkgConfig::event)

file(RELATIVE_PATH installed_agents
     ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/lifeguard)
set_source_files_properties(agent_path.c PROPERTIES
    COMPILE_DEFINITIONS INSTALLED_AGENTS="${installed_agents}")
