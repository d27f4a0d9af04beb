lifeguard_part(monitor
    SOURCES document.c json.c process_usage.c sample.c status.c words.c
    PUBLIC base)
