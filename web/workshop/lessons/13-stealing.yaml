title: Stealing under a lock
story: >-
  This is a fork-join pool, as under a parallel stream or Rayon. A thread that waits helps with the
  queue, so the pool cannot starve. `lookup` takes the cache's lock, and fills in a missing entry
  with a parallel `load`.
design: |
  pools:
    common: {threads: 2, on_wait: help}
  permits:
    cache: lock
  stages:
    lookup:
      pool: common
      steps:
        - acquire: cache
        - submit: load
        - wait: load
        - compute: 1ms   # store the entry
    load:
      pool: common
      steps: [compute: 5ms]
  load:
    - {stage: lookup, requests: 3}
predict:
  question: There is one lock, and its holder can run the load itself. Can it freeze?
  choices: [No. The holder always helps, Yes. The holder may run the wrong task, Only with two locks]
  answer: Yes. The holder may run the wrong task
  reveal: >-
    A thread that waits may run any queued task, on top of its own. This one took another `lookup`,
    which needs the lock. The holder lies underneath it, and cannot go on until it has ended. A
    re-entrant lock would let the second task in, halfway through the first one's work.
play:
  goal: Freeze it. A task that waits can now run any task in the queue.
  hint: >-
    Send all three. Let one take the lock and submit. Then, in place of its wait, have it run the
    queued `lookup`.
  steals: yes
fix:
  task: Make it safe at any load with this one pool. The entry must still be stored under the lock.
  hint: Must the lock be held during the wait?
  rules: {threads: 2, pools: 1, forbid: [virtual], any_load: yes}
  answer: |
    pools:
      common: {threads: 2, on_wait: help}
    permits:
      cache: lock
    stages:
      lookup:
        pool: common
        steps:
          - submit: load
          - wait: load
          - acquire: cache
          - compute: 1ms   # store the entry
      load:
        pool: common
        steps: [compute: 5ms]
    load:
      - {stage: lookup, requests: 3}
  why: >-
    The lock is taken after the wait, so no task runs on top of its holder, and the holder always
    finishes.
  moral: A join may run anybody's task. Hold no lock across it.
