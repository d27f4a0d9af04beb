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

# A move is a chain of small calls across these three parts, and GCC can only inline them at link
# time. bench/simulate shows what that gains. Sanitizer builds would just link more slowly.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_BUILD_TYPE MATCHES "^Rel" AND NOT LIFEGUARD_SANITIZE)
    foreach(part scenario_format scenario_model scenario_simulate)
        target_compile_options(${part} PRIVATE -O3 -flto)
    endforeach()
    target_link_options(scenario_format INTERFACE -flto=auto)
endif()
