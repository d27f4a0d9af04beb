lifeguard_test(verdicts SOURCES replay.c LIBRARIES check)
lifeguard_test(runtimes SOURCES replay.c LIBRARIES check)
lifeguard_test(verbs SOURCES random_design.c LIBRARIES check)

lifeguard_test(soundness SOURCES brute_force.c random_design.c replay.c
    LIBRARIES check PkgConfig::z3)
target_include_directories(check_soundness_test PRIVATE ${PROJECT_SOURCE_DIR}/check)

# The work is the JVM's, which no sanitizer sees.
if(NOT LIFEGUARD_SANITIZE)
    lifeguard_test(jdk SOURCES random_design.c LIBRARIES check)
endif()
