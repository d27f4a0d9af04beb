lifeguard_part(scenario_model
    SOURCES freedoms.c moves.c permits.c pools.c report.c state.c steps.c tasks.c
    PUBLIC scenario_format)
