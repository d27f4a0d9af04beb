cmake_minimum_required(VERSION 3.22)
project(monitored-service C)

find_package(lifeguard REQUIRED)
add_executable(monitored-service service.c)
target_link_libraries(monitored-service PRIVATE lifeguard::lifeguard-monitor)
