foreach(test cases command input jvm rules)
    lifeguard_test(${test} SOURCES findings.c LIBRARIES diagnose)
endforeach()
lifeguard_test(field SOURCES findings.c LIBRARIES diagnose PkgConfig::zlib)

lifeguard_fuzzer(thread_dump LIBRARIES diagnose SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/data RUNS 1500)

add_subdirectory(live)
