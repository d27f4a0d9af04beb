lifeguard_part(record
    SOURCES circles.c command.c design.c events.c implied_locks.c implied_waits.c initializers.c
            kinship.c relevance.c report.c shapes.c stages.c steps.c waits.c writing.c
    PUBLIC base check)
target_include_directories(record PRIVATE ${PROJECT_SOURCE_DIR}/agent/record/include)
