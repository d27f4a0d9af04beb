lifeguard_test(java)

add_executable(record_nested_wait nested_wait.c)
target_link_libraries(record_nested_wait PRIVATE lifeguard)
lifeguard_test(native)
target_compile_definitions(record_native_test PRIVATE
    NESTED_WAIT="$<TARGET_FILE:record_nested_wait>")
add_dependencies(record_native_test record_nested_wait)
