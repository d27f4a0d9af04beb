add_library(pool_fixture STATIC child.c fixture.c)
target_link_libraries(pool_fixture PUBLIC test_support)

foreach(name sizes when_full schedule futures shutdown permits detector rescue waiting_modes
             long_waits hazards report stats stress fork promises watch groups nested_stress)
    lifeguard_test(${name} LIBRARIES pool_fixture)
endforeach()

lifeguard_test(nested LIBRARIES pool_fixture m)
lifeguard_test(parts LIBRARIES lifeguard_parts)

lifeguard_test(faults LIBRARIES pool_fixture)
foreach(function malloc aligned_alloc mmap madvise pthread_create)
    target_link_options(pool_faults_test PRIVATE LINKER:--wrap=${function})
endforeach()

lifeguard_test(windows LIBRARIES pool_fixture)
target_link_options(pool_windows_test PRIVATE LINKER:--wrap=pthread_mutex_trylock)

# The faults that these look for come from what an optimising compiler assumes.
enable_language(CXX)
lifeguard_test(thread_state SOURCES errno_user.c exceptions.cpp LIBRARIES pool_fixture)
target_compile_options(pool_thread_state_test PRIVATE -O2)

add_library(pool_plugin MODULE plugin.c)
target_link_libraries(pool_plugin PRIVATE lifeguard_static)
lifeguard_test(plugin LIBRARIES ${CMAKE_DL_LIBS})
target_compile_definitions(pool_plugin_test PRIVATE PLUGIN="$<TARGET_FILE:pool_plugin>")
add_dependencies(pool_plugin_test pool_plugin)

lifeguard_test(process SOURCES exceptions.cpp LIBRARIES pool_fixture)

add_executable(pool_echo_server ${PROJECT_SOURCE_DIR}/examples/echo_server.c)
target_link_libraries(pool_echo_server PRIVATE lifeguard_static)
lifeguard_test(descriptors LIBRARIES pool_fixture)
target_compile_definitions(pool_descriptors_test
                           PRIVATE ECHO_SERVER="$<TARGET_FILE:pool_echo_server>")
add_dependencies(pool_descriptors_test pool_echo_server)
