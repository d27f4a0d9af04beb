title: Nothing looks wrong
story: >-
  It is 3 a.m. and every page times out. You have a dashboard and a thread dump. `render` looks
  innocent: all it does is call a library function, `lookup`.
design: |
  pools:
    web: {threads: 2}
  stages:
    render:
      pool: web
      steps: [call: lookup]
    lookup:   # deep inside a library
      steps: [submit: query, wait: query]
    query:
      pool: web
      steps: [sleep: 5ms]
  load:
    - {stage: render, requests: 4}
predict:
  question: The pool is frozen. Which of these gives it away?
  choices:
    - The CPU is at 100%
    - Memory shoots up
    - The JVM's deadlock detector names the threads
    - Tasks are queued and none completes
  answer: Tasks are queued and none completes
  reveal: >-
    Parked threads use no CPU, a queued task takes a few bytes, and the JVM looks only for cycles
    of locks. In a dump, frozen threads are `WAITING`, just like idle ones. Only the pool's own
    figures show it.
play:
  goal: Freeze the pool, and watch the dashboard as you do.
  hint: The wait is hidden in `lookup`, but it holds the thread of `render` all the same.
  dashboard: yes
fix:
  task: You cannot get more threads tonight. Make it safe at any load.
  hint: The thread that waits for `query` has nothing else to do. Could it run `query` itself?
  rules: {threads: 2, any_load: yes}
  answer: |
    pools:
      web: {threads: 2}
    stages:
      render:
        pool: web
        steps: [call: lookup]
      lookup:   # deep inside a library
        steps: [call: query]
      query:
        steps: [sleep: 5ms]
    load:
      - {stage: render, requests: 4}
  why: >-
    `call` runs `query` on the thread that would have waited for it. Nothing waits for the queue any
    more.
  moral: Alert on a queue that does not move. A frozen service looks like an idle one.
