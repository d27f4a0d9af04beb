# The questions that need both the simulator and the checker: how designs compare, and what sizes
# are enough.
lifeguard_part(studies
    SOURCES candidates.c compare.c goal.c sizes.c tune.c
            render_compare.c render_json.c render_tuning.c
    PUBLIC check scenario_simulate
    PRIVATE m)
