set(core core/children.c core/facts.c core/holds.c core/lock_order.c core/map.c core/objects.c
    core/task.c core/watchdog.c)

lifeguard_agent(lifeguard-record ${core}
    jvm/agent.c jvm/dispatch.c jvm/flags.c jvm/frames.c jvm/futures.c jvm/habits.c
    jvm/hidden_locks.c jvm/initializers.c jvm/locks.c jvm/names.c jvm/origins.c jvm/permits.c
    jvm/polls.c jvm/ports.c jvm/queues.c jvm/reflect.c jvm/resources.c jvm/sockets.c jvm/spins.c
    jvm/submits.c jvm/task_types.c jvm/threads.c jvm/titles.c jvm/waits.c
    jvm/rewrite/class_file.c jvm/rewrite/emit.c jvm/rewrite/flag_code.c jvm/rewrite/hooks.c)
target_link_libraries(lifeguard-record PRIVATE bytecode)
target_include_directories(lifeguard-record PRIVATE . include)

lifeguard_agent(lifeguard-record-c ${core}
    native/permits.c native/pools.c native/process.c native/waits.c)
target_include_directories(lifeguard-record-c PRIVATE . include ${PROJECT_SOURCE_DIR}/pool/include)
target_compile_definitions(lifeguard-record-c PRIVATE
    LIFEGUARD_SONAME="liblifeguard.so.${PROJECT_VERSION_MAJOR}")
target_link_libraries(lifeguard-record-c PRIVATE ${CMAKE_DL_LIBS})
