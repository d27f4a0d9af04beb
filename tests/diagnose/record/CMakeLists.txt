lifeguard_test(java)
# It starts some forty JVMs.
set_tests_properties(record_java PROPERTIES TIMEOUT 400 COST 10)

add_executable(record_designs designs.c)
target_link_libraries(record_designs PRIVATE lifeguard)
lifeguard_test(native)
target_compile_definitions(record_native_test PRIVATE
    DESIGNS="$<TARGET_FILE:record_designs>")
add_dependencies(record_native_test record_designs)

lifeguard_fuzzer(event_log LIBRARIES record SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/seeds RUNS 1000)

# The tests above cover the command under the sanitizers.
if(NOT LIFEGUARD_SANITIZE)
    foreach(script maven walkthrough)
        add_test(NAME record_${script}
                 COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}-test ${PROJECT_BINARY_DIR})
        set_tests_properties(record_${script} PROPERTIES TIMEOUT 300 COST 10 SKIP_RETURN_CODE 77)
    endforeach()
endif()
