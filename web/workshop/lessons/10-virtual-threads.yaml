title: Virtual threads
story: >-
  You have moved to virtual threads. A task that waits now gives its carrier thread back, so the
  first lesson cannot happen. With no pool size to protect the upstream, you add a semaphore.
design: |
  pools:
    jvm: {threads: 1, on_wait: suspend}
  permits:
    limit: 2
  stages:
    handle:
      pool: jvm
      steps:
        - acquire: limit
        - submit: fetch
        - wait: fetch
    fetch:
      pool: jvm
      steps:
        - acquire: limit
        - probe: /delay/500
  load:
    - {stage: handle, requests: 4}
predict:
  question: Threads are now as good as unlimited. Can it still freeze?
  choices: [No. Waiting is free, Yes. One carrier is too few, Yes. Two requests freeze it]
  answer: Yes. Two requests freeze it
  reveal: >-
    The carrier is idle, and it makes no difference. Each `handle` holds a permit while it waits
    for a `fetch` that needs one. You have built the shared pool again, out of a semaphore.
play:
  goal: Freeze it while the carrier sits idle.
  hint: Send two requests at once, and see who ends up with the permits.
fix:
  task: Make it safe at any load. The upstream must still see at most two fetches at a time.
  hint: Which of the two stages really talks to the upstream?
  rules: {threads: 1, any_load: yes}
  answer: |
    pools:
      jvm: {threads: 1, on_wait: suspend}
    permits:
      limit: 2
    stages:
      handle:
        pool: jvm
        steps:
          - submit: fetch
          - wait: fetch
      fetch:
        pool: jvm
        steps:
          - acquire: limit
          - probe: /delay/500
    load:
      - {stage: handle, requests: 4}
  why: >-
    Only `fetch` takes a permit, and it waits for no other task while it holds one.
  moral: Virtual threads remove one limit. Every limit that you add back can starve.
