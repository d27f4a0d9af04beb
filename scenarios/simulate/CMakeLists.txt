lifeguard_part(scenario_simulate
    SOURCES
        # One run
        clock.c figures.c freeze.c latencies.c probes.c processor.c simulate.c sources.c timeline.c
        timers.c
        # Questions that take several
        compare.c estimates.c goal.c runs.c sizes.c tune.c
        # Reports
        chart.c render_compare.c render_json.c render_run.c render_runs.c render_tuning.c words.c
    PUBLIC scenario_check
    PRIVATE monitor probe m)
