file(GLOB sources CONFIGURE_DEPENDS *.c commands/*.c)
file(GLOB commands RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/commands commands/*.c)
list(TRANSFORM commands REPLACE "(.*)\\.c" "COMMAND(\\1_command)\n")
list(JOIN commands "" commands)
file(CONFIGURE OUTPUT commands.inc CONTENT "${commands}")
get_property(parts GLOBAL PROPERTY lifeguard_parts)

add_executable(lifeguard-command ${sources})
set_target_properties(lifeguard-command PROPERTIES
    OUTPUT_NAME lifeguard RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(lifeguard-command PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(lifeguard-command PRIVATE LIFEGUARD_VERSION="${PROJECT_VERSION}")
target_link_libraries(lifeguard-command PRIVATE allocator ${parts})
install(TARGETS lifeguard-command)
