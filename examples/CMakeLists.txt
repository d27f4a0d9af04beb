# Builds the examples against an installed lifeguard:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.22)
project(lifeguard-examples C)

find_package(lifeguard 0.1 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

add_executable(quickstart quickstart.c)
target_link_libraries(quickstart PRIVATE lifeguard::lifeguard)

add_executable(echo_server echo_server.c)
target_link_libraries(echo_server PRIVATE lifeguard::lifeguard)

add_executable(design_test design_test.c)
target_link_libraries(design_test PRIVATE lifeguard::lifeguard_static PkgConfig::cmocka)

add_subdirectory(monitored-service)
