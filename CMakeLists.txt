cmake_minimum_required(VERSION 3.22)
project(lifeguard VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "A thread pool that reports deadlocks, and tools to rule them out")

option(LIFEGUARD_TOOLS "Build the command and the monitor, not only the pool"
       ${PROJECT_IS_TOP_LEVEL})
option(LIFEGUARD_WERROR "Treat warnings as errors" OFF)
option(LIFEGUARD_BENCH "Build the benchmarks" OFF)
set(LIFEGUARD_SANITIZE "" CACHE STRING "Sanitizers: address,undefined or thread")

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Install.cmake)

add_subdirectory(pool)

if(LIFEGUARD_TOOLS)
    option(BUILD_TESTING "Build the tests" ON)
    include(cmake/Dependencies.cmake)
    include(cmake/Precompile.cmake)
    include(cmake/Helpers.cmake)
    foreach(part base agent
                 monitor monitor/top
                 probe probe/fleet
                 scenarios/format scenarios/model scenarios/run scenarios/simulate
                 check check/studies diagnose diagnose/record
                 web/report web/workshop
                 cli)
        add_subdirectory(${part})
    endforeach()
    include(cmake/Package.cmake)

    if(BUILD_TESTING)
        enable_testing()
        add_subdirectory(tests)
    endif()
    if(LIFEGUARD_BENCH)
        foreach(area pool monitor simulate)
            add_subdirectory(bench/${area})
        endforeach()
    endif()
endif()
