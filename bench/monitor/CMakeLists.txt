foreach(name scraping tuning)
    add_executable(bench_monitor_${name} ${name}.c)
    target_link_libraries(bench_monitor_${name} PRIVATE allocator monitor PkgConfig::curl)
endforeach()
