lifeguard_part(diagnose
    SOURCES
        dump.c plain_name.c reader.c
        formats/json_format.c formats/jvm_report.c formats/lines.c formats/text_format.c
        formats/text_line.c formats/thread_line.c
        analysis/activity.c analysis/bare_waits.c analysis/diagnosis.c analysis/doubts.c
        analysis/frames.c analysis/history.c analysis/initializers.c analysis/locks.c
        analysis/looked.c analysis/loops.c analysis/pools.c analysis/suspects.c
        analysis/trends.c
        live/attach.c live/evidence.c live/executors.c live/futures.c live/graph.c live/inspect.c
        live/labels.c live/look.c live/object.c live/outlooks.c live/places.c live/process.c
        live/reading.c live/report.c live/rules.c live/scenario.c live/session.c
        live/abandoned.c live/dead_ends.c live/history.c live/polling.c live/queues.c
        live/standstill.c live/watch.c
        render/explain.c render/json.c render/limits.c render/model.c render/text.c
    PUBLIC base)
target_include_directories(diagnose PRIVATE .)
