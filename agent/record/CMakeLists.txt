set(core core/children.c core/facts.c core/holds.c core/map.c core/objects.c core/task.c
    core/watchdog.c)

lifeguard_agent(lifeguard-record ${core}
    jvm/agent.c jvm/dispatch.c jvm/frames.c jvm/futures.c jvm/origins.c jvm/permits.c jvm/reflect.c
    jvm/resources.c jvm/submits.c jvm/threads.c jvm/titles.c jvm/waits.c
    jvm/rewrite/bytes.c jvm/rewrite/class_file.c jvm/rewrite/code.c jvm/rewrite/constants.c
    jvm/rewrite/hooks.c)
target_include_directories(lifeguard-record PRIVATE . include)
