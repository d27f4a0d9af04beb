lifeguard_agent(lifeguard-look classes.c entry.c objects.c session.c stacks.c)
