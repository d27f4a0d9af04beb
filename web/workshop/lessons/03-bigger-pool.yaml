title: A bigger pool
story: >-
  After the outage, someone raised the pool from three threads to four and closed the ticket. The
  load test, with its three clients, has passed every night since. Tomorrow there is a sale.
design: |
  pools:
    shared: {threads: 4}
  stages:
    handle:
      pool: shared
      steps:
        - submit: fetch
        - wait: fetch
    fetch:
      pool: shared
      steps: [probe: /delay/500]
  load:
    - {stage: handle, requests: 50}
predict:
  question: Suppose you went all the way to 200 threads. What would it take to freeze them?
  choices: [Nothing could, 200 requests at once, 400 requests at once, Only a slow upstream]
  answer: 200 requests at once
  reveal: >-
    N threads freeze at N requests. A bigger pool moves the freeze out of your tests and onto your
    busiest day. One slow upstream is enough to pile up that many.
play:
  goal: Freeze the bigger pool.
  hint: It is the same trick, with one more request.
fix:
  task: >-
    Leave the pool alone and guard the door. `at_once: N` in a load keeps further requests outside
    until one ends. How many can you let in?
  hint: One thread must always be left over for a `fetch`.
  rules: {threads: 4, pools: 1, at_once: 3, forbid: [inline, virtual], any_load: yes}
  answer: |
    pools:
      shared: {threads: 4}
    stages:
      handle:
        pool: shared
        steps:
          - submit: fetch
          - wait: fetch
      fetch:
        pool: shared
        steps: [probe: /delay/500]
    load:
      - {stage: handle, requests: 50, at_once: 3}
  why: >-
    At most three `handle` tasks are inside, so one of the four threads is always left for a
    `fetch`.
  moral: No pool is big enough unless something limits the load.
