add_executable(bench-simulate-real real.c)
target_link_libraries(bench-simulate-real PRIVATE allocator scenario_run scenario_simulate)
