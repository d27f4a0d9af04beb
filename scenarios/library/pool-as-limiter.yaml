about: A pool of three is meant to limit slow calls, and makes the quick ones queue too.
# Each read-cache needs a millisecond and waits two seconds. A permit around the probe, as in
# radar, limits only the work that needs it.
pools:
  limiter: {threads: 3}
stages:
  call-upstream: {pool: limiter, steps: [probe: /delay/500]}
  read-cache: {pool: limiter, steps: [compute: 1ms]}
load:
  - {stage: call-upstream, requests: 12}
  - {stage: read-cache, requests: 6}
expect: safe
