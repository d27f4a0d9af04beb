# The files here play a scenario on real pools. steer/ holds the threads to a schedule, and render/
# tells what happened.
lifeguard_part(scenario_run
    SOURCES arrivals.c compute.c demo.c ledger.c probes.c result.c run.c setup.c steps.c task.c
        watch.c
        steer/cues.c steer/schedule.c steer/steering.c
        render/narrator.c render/summary.c render/summary_json.c
    PUBLIC scenario_format probe
    PRIVATE scenario_model monitor m)
target_include_directories(scenario_run PRIVATE .)
