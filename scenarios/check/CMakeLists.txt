lifeguard_part(scenario_check
    SOURCES
        # Deciding
        census.c census_role.c check.c checker.c counting.c cycle.c driver.c history.c linear.c
        roles.c search.c state_key.c witness.c
        # Explaining
        fix_settings.c fixes.c review.c story.c
        render_dot.c render_json.c render_junit.c render_text.c wording.c
    PUBLIC scenario_model
    PRIVATE PkgConfig::z3)
