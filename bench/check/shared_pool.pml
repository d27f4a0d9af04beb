/* The three-stage design for SPIN: each of REQUESTS requests goes through handle, fetch and push on
 * one pool of THREADS threads. A freeze is an invalid end state.
 *
 * Threads are a counter, and requests arrive in order. With a process for each thread, SPIN needs
 * gigabytes for 6 of them. */

mtype = { HANDLE, FETCH, PUSH };

chan queue = [REQUESTS] of { mtype, byte };
byte idle = THREADS;
byte arrived;
bool fetched[REQUESTS];
bool scheduled[REQUESTS];

inline take_thread(stage)
{
    d_step { idle > 0 && queue ? [stage, eval(request)] -> queue ? _, _; idle-- }
}

active [REQUESTS] proctype fetch()
{
    byte request = _pid % REQUESTS;
    take_thread(FETCH);
    d_step { fetched[request] = true; idle++ }
}

active [REQUESTS] proctype push()
{
    byte request = _pid % REQUESTS;
    d_step { scheduled[request] -> queue ! PUSH, request }; /* its delay has elapsed */
    take_thread(PUSH);
    idle++
}

active [REQUESTS] proctype handle()
{
    byte request = _pid % REQUESTS;
    d_step { arrived == request -> queue ! HANDLE, request; arrived++ };
    take_thread(HANDLE);
    queue ! FETCH, request;
    d_step { fetched[request] -> scheduled[request] = true };
    idle++
}
