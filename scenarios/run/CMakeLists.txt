lifeguard_part(scenario_run
    SOURCES arrivals.c compute.c cues.c demo.c ledger.c narrator.c probes.c result.c run.c schedule.c
            setup.c steering.c steps.c summary.c summary_json.c task.c watch.c
    PUBLIC scenario_format probe
    PRIVATE scenario_model monitor m)
