title: Pinned
story: >-
  One lock guards a log, and everyone who takes it gives it back. But `legacy` asks for it inside a
  `synchronized` block. On Java 21 that pins the task: it keeps its carrier while it waits.
design: |
  pools:
    jvm: {threads: 2, on_wait: suspend}
  permits:
    lock: 1
  stages:
    modern:
      pool: jvm
      steps: [acquire: lock, sleep: 5ms]
    legacy:
      pool: jvm
      steps:
        - {acquire: lock, pinned: true}
        - sleep: 5ms
  load:
    - {stage: modern, requests: 1}
    - {stage: legacy, requests: 2}
predict:
  question: There is only one lock. When this freezes, what is its holder waiting for?
  choices: [Its I/O, The same lock, A carrier, A single lock cannot deadlock]
  answer: A carrier
  reveal: >-
    The holder left its carrier to do I/O, and pinned waiters took every seat. It needs one to
    release the lock, and they need the lock to give one up. The carriers are the second lock.
play:
  goal: Freeze it with one lock.
  hint: >-
    Let `modern` take the lock and start its I/O. Then have both `legacy` tasks ask for the lock,
    and let the I/O end.
fix:
  task: Keep the lock and the two carriers. Make it safe at any load.
  hint: The `synchronized` block is `pinned` in the design. Let its waiter leave the carrier.
  rules: {threads: 2, pools: 1, any_load: yes}
  answer: |
    pools:
      jvm: {threads: 2, on_wait: suspend}
    permits:
      lock: 1
    stages:
      modern:
        pool: jvm
        steps: [acquire: lock, sleep: 5ms]
      legacy:
        pool: jvm
        steps:
          - acquire: lock
          - sleep: 5ms
    load:
      - {stage: modern, requests: 1}
      - {stage: legacy, requests: 2}
  why: >-
    A waiter that is not pinned gives up its carrier, so the lock's holder always finds one.
  moral: Under the virtual threads there is still a small pool.
