lifeguard_part(dumps
    SOURCES activity.c diagnosis.c dump.c explain.c frames.c history.c json_format.c jvm_report.c
            lines.c locks.c pools.c trends.c reader.c render_json.c render_text.c text_format.c
            text_line.c
    PUBLIC base)
