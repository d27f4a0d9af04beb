foreach(test verdicts hidden harmless watch)
    lifeguard_test(${test} SOURCES program.c)
endforeach()
# Each starts some twenty JVMs.
set_tests_properties(live_verdicts live_hidden PROPERTIES TIMEOUT 400 COST 10)
target_compile_definitions(live_harmless_test PRIVATE AGENT_FOLDER="${PROJECT_BINARY_DIR}/agent")

lifeguard_fuzzer(answer LIBRARIES diagnose SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/seeds RUNS 3000)
target_include_directories(fuzz_answer PRIVATE ${PROJECT_SOURCE_DIR}/diagnose)
