lifeguard_agent(lifeguard-look classes.c entry.c heap.c methods.c
    objects.c polls.c session.c stacks.c)
target_link_libraries(lifeguard-look PRIVATE bytecode)
