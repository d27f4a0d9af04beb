add_library(simulate_fixture STATIC played.c)
target_link_libraries(simulate_fixture PUBLIC test_support scenario_simulate check m)

# These are long and all but single-threaded. The command's test covers the threads of --runs.
if(NOT LIFEGUARD_SANITIZE STREQUAL "thread")
    foreach(name formulas behaviour freeze random)
        lifeguard_test(${name} LIBRARIES simulate_fixture)
        target_include_directories(simulate_${name}_test
            PRIVATE ${PROJECT_SOURCE_DIR}/scenarios/simulate)
    endforeach()
    target_sources(simulate_random_test PRIVATE ../../check/random_design.c)
endif()

lifeguard_test(agreement LIBRARIES simulate_fixture scenario_run)
lifeguard_test(command)
