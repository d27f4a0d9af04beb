# The libraries that are loaded into a JVM. They need the JDK's headers, and nothing else does.

find_program(JAVAC javac HINTS ENV JAVA_HOME PATH_SUFFIXES bin)
if(JAVAC)
    file(REAL_PATH ${JAVAC} javac)
    cmake_path(GET javac PARENT_PATH jdk_programs)
endif()
find_path(JDK_HEADERS jvmti.h HINTS ${jdk_programs}/../include)
if(NOT JDK_HEADERS)
    message(STATUS "No JDK headers, so this build cannot look into a JVM")
    return()
endif()

# A JVM has no sanitizer's runtime.
foreach(property COMPILE_OPTIONS LINK_OPTIONS)
    get_directory_property(options ${property})
    list(FILTER options EXCLUDE REGEX "sanitize")
    set_directory_properties(PROPERTIES ${property} "${options}")
endforeach()

# lifeguard_agent(NAME SOURCES...): builds and installs libNAME.so, which agent_path() finds.
function(lifeguard_agent name)
    add_library(${name} MODULE ${ARGN})
    target_include_directories(${name} SYSTEM PRIVATE ${JDK_HEADERS} ${JDK_HEADERS}/linux)
    target_link_libraries(${name} PRIVATE Threads::Threads)
    target_link_options(${name} PRIVATE LINKER:--no-undefined)
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/agent)
    install(TARGETS ${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/lifeguard)
endfunction()

add_subdirectory(bytecode)
add_subdirectory(look)
add_subdirectory(record)
