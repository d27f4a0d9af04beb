add_library(fleet_fixture STATIC child.c fixture.c lossy_proxy.c redis_server.c
            ../loopback.c ../stored.c)
target_link_libraries(fleet_fixture PUBLIC fleet test_support PkgConfig::hiredis)

foreach(test chaos command faults limits recovery storage)
    lifeguard_test(${test} LIBRARIES fleet_fixture)
    add_dependencies(fleet_${test}_test lifeguard-command)
endforeach()
