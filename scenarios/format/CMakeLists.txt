include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)

lifeguard_part(scenario_format
    SOURCES arrivals.c draw.c library.c read.c read_load.c read_step.c read_value.c replicas.c
            scenario.c validate.c verbs.c
    PUBLIC base
    PRIVATE m)

file(GLOB built_in CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scenarios/library/*.yaml)
lifeguard_embed(scenario_format library_files ${built_in})
