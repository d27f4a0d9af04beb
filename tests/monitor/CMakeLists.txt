add_library(monitor_test_support STATIC client.c fixture.c)
target_link_libraries(monitor_test_support PUBLIC test_support monitor)

foreach(test alarms exposition http_server options pages prometheus recorder sizes_file status top
             tuning)
    lifeguard_test(${test} LIBRARIES monitor_test_support)
    target_include_directories(monitor_${test}_test PRIVATE ${PROJECT_SOURCE_DIR}/monitor)
endforeach()

add_executable(monitored-service ${PROJECT_SOURCE_DIR}/examples/monitored-service/service.c)
target_link_libraries(monitored-service PRIVATE lifeguard::lifeguard-monitor)
lifeguard_test(library LIBRARIES monitor_test_support)
target_compile_definitions(monitor_library_test PRIVATE
    MONITOR_LIBRARY="$<TARGET_FILE:lifeguard-monitor>"
    EXAMPLE_SERVICE="$<TARGET_FILE:monitored-service>")

lifeguard_fuzzer(pools_document LIBRARIES top monitor SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/seeds
                 RUNS 3000)
target_include_directories(fuzz_pools_document PRIVATE ${PROJECT_SOURCE_DIR}/monitor)
