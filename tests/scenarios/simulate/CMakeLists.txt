# These are long and all but single-threaded. The command's test covers the threads of --runs.
if(NOT LIFEGUARD_SANITIZE STREQUAL "thread")
    foreach(name formulas behaviour freeze random tune)
        lifeguard_test(${name} SOURCES played.c LIBRARIES scenario_simulate m)
        target_include_directories(simulate_${name}_test
            PRIVATE ${PROJECT_SOURCE_DIR}/scenarios/simulate)
    endforeach()
    target_sources(simulate_random_test PRIVATE ../../check/random_design.c)
endif()

lifeguard_test(agreement SOURCES played.c LIBRARIES scenario_simulate scenario_run m)
lifeguard_test(command)
