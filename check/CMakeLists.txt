# inquiry.c runs the tiers: proof/ shows what cannot freeze, and search/ finds schedules that do.
# advice/ explains a freeze and finds its fixes, and render/ puts all that into words.
lifeguard_part(check
    SOURCES check.c checker.c inquiry.c replicas.c
        proof/census.c proof/census_role.c proof/census_step.c proof/counting.c
        proof/cycle.c proof/history.c proof/linear.c proof/roles.c
        search/driver.c search/search.c search/state_key.c search/witness.c
        advice/combine.c advice/fix_settings.c advice/fixes.c advice/freedom_uses.c
        advice/reliance.c advice/review.c advice/story.c advice/suspects.c advice/trial.c
        render/conditions.c render/dot.c render/json.c render/junit.c render/text.c
        render/wording.c
    PUBLIC scenario_model
    PRIVATE PkgConfig::z3)
target_include_directories(check PRIVATE .)
