lifeguard_test(loader LIBRARIES scenario_format)
lifeguard_test(schema LIBRARIES scenario_format)

set(seeds ${CMAKE_CURRENT_SOURCE_DIR}/seeds)
lifeguard_fuzzer(scenario LIBRARIES base scenario_format scenario_model RUNS 15000
    SEEDS ${PROJECT_SOURCE_DIR}/scenarios/library ${PROJECT_SOURCE_DIR}/examples/scenarios)
lifeguard_fuzzer(setting LIBRARIES base scenario_format RUNS 8000 SEEDS ${seeds}/setting)
lifeguard_fuzzer(duration LIBRARIES base SEEDS ${seeds}/duration)
