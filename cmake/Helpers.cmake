# lifeguard_part(NAME SOURCES ... [PUBLIC libraries...] [PRIVATE libraries...])
# An internal library that shows other parts only the headers under its include/.
function(lifeguard_part name)
    cmake_parse_arguments(arg "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
    add_library(${name} STATIC ${arg_SOURCES})
    target_include_directories(${name} PUBLIC include)
    target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
    lifeguard_precompile(${name})
endfunction()
