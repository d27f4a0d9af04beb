lifeguard_part(record SOURCES command.c design.c events.c relevance.c report.c stages.c writing.c
    PUBLIC base check)
target_include_directories(record PRIVATE ${PROJECT_SOURCE_DIR}/agent/record/include)
