lifeguard_test(three_stages SOURCES play.c LIBRARIES scenario_run)
lifeguard_test(rules SOURCES play.c LIBRARIES scenario_run)
lifeguard_test(cases SOURCES play.c LIBRARIES scenario_run check)
lifeguard_test(schedule SOURCES play.c ../../check/random_design.c
    LIBRARIES scenario_run scenario_model)
lifeguard_test(command)

lifeguard_fuzzer(schedule LIBRARIES scenario_run scenario_model
    SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/seeds)
