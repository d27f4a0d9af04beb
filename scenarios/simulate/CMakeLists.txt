# engine/ plays one run, runs/ plays many, and render/ puts both into words.
lifeguard_part(scenario_simulate
    SOURCES
        engine/clock.c engine/figures.c engine/freeze.c engine/latencies.c engine/probes.c
        engine/processor.c engine/simulate.c engine/sources.c engine/timeline.c engine/timers.c
        engine/waits.c
        runs/batch.c runs/estimates.c runs/runs.c
        render/chart.c render/json.c render/run.c render/runs.c render/words.c
    PUBLIC scenario_model
    PRIVATE m)

# A move is a chain of small calls across these three parts, and GCC can only inline them at link
# time. bench/simulate shows what that gains. Sanitizer builds would just link more slowly.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_BUILD_TYPE MATCHES "^Rel" AND NOT LIFEGUARD_SANITIZE)
    foreach(part scenario_format scenario_model scenario_simulate)
        target_compile_options(${part} PRIVATE -O3 -flto)
        # That work takes seconds at each link, so the tests' programs link plain code instead.
        if(BUILD_TESTING)
            target_compile_options(${part} PRIVATE -ffat-lto-objects)
        endif()
    endforeach()
    target_link_options(scenario_format INTERFACE
        $<IF:$<BOOL:$<TARGET_PROPERTY:LIFEGUARD_IS_TEST>>,-fno-lto,-flto=auto>)
endif()
