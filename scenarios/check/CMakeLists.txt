lifeguard_part(scenario_check
    SOURCES census.c census_role.c check.c counting.c cycle.c driver.c linear.c roles.c search.c
            state_key.c witness.c
    PUBLIC scenario_model
    PRIVATE PkgConfig::z3)
