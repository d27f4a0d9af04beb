lifeguard_part(diagnose
    SOURCES
        dump.c reader.c
        formats/json_format.c formats/jvm_report.c formats/lines.c formats/text_format.c
        formats/text_line.c formats/thread_line.c
        analysis/activity.c analysis/diagnosis.c analysis/doubts.c analysis/frames.c
        analysis/history.c analysis/locks.c analysis/pools.c analysis/suspects.c analysis/trends.c
        render/explain.c render/json.c render/limits.c render/model.c render/text.c
    PUBLIC base)
target_include_directories(diagnose PRIVATE .)
