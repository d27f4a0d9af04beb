title: Do it yourself
story: >-
  A nightly job runs one query, with no other traffic at all. The query reads two partitions in
  parallel, and each partition hands its reading to the same pool. On a laptop with many cores it
  never failed. The new container has three.
design: |
  pools:
    reads: {threads: 3}
  stages:
    query:
      pool: reads
      steps:
        - {submit: part, count: 2}
        - wait: part
    part:
      pool: reads
      steps: [submit: read, wait: read]
    read:
      pool: reads
      steps: [sleep: 10ms]
  load:
    - {stage: query, requests: 1}
predict:
  question: One request, three threads. Can it freeze?
  choices: [No. That takes three requests, Yes. One is enough, Only if a read is slow]
  answer: Yes. One is enough
  reveal: >-
    One `query` and two `part` tasks make three waiters. A request that fans out brings its own
    crowd, so no limit at the door can save it.
play:
  goal: Freeze it with a single request.
  hint: Let `query` submit both parts before either of them moves.
fix:
  task: >-
    Make it safe at any load with this one pool. `call: STAGE` runs a stage on the caller's own
    thread, and `on_wait: help-own` lets a pool's waiters run what they wait for. With `help`, as in
    a fork-join pool, they may run any queued task: lesson 13 shows the price of that.
  hint: Every submit and wait within the pool has to go, unless the waiter can help.
  rules: {threads: 3, pools: 1, forbid: [virtual], any_load: yes}
  answer: |
    pools:
      reads: {threads: 3}
    stages:
      query:
        pool: reads
        steps:
          - {call: part, count: 2}
      part:
        steps: [call: read]
      read:
        steps: [sleep: 10ms]
    load:
      - {stage: query, requests: 1}
  why: >-
    Each level runs the next on its own thread, so no task waits for one that needs a thread. The
    parts no longer run in parallel.
  moral: To submit and then wait is a function call that costs two threads.
