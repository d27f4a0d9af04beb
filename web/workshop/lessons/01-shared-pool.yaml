title: The shared pool
story: >-
  Your service has run for a year. `handle` takes a request, submits `fetch` to the same pool, and
  waits for the answer. There is no lock anywhere in the code. Last night it stopped answering, and
  a restart cured it.
design: |
  pools:
    shared: {threads: 3}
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
    - {stage: handle, requests: 3}
predict:
  question: How many requests at once does it take to freeze this pool for ever?
  choices: [Two, Three, Hundreds, None. A deadlock needs a lock]
  answer: Three
  reveal: >-
    Three threads, three requests. Each `handle` holds a thread while it waits for a `fetch` that
    needs one. The threads are the lock. One or two at a time get through, so the tests passed.
play:
  goal: You are the scheduler. Choose who moves next, until nobody can.
  hint: Send all three requests before any of them submits its `fetch`.
fix:
  task: Edit the design until no order can freeze it.
  hint: The quickest fix is one character long. Read what the checker says about it.
  rules: {threads: 4}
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
      - {stage: handle, requests: 3}
  why: >-
    Three requests can hold only three threads, so the fourth is always free for a `fetch`. A fourth
    request would freeze it again.
  moral: A thread that waits is a thread that is held.
