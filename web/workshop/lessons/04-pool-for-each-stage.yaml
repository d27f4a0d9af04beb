title: A pool for each stage
story: >-
  The team has learnt that a task must not wait for its own pool. So now there are two: `cpu` for
  computing and `io` for the network. No stage waits for the pool that it runs on.
design: |
  pools:
    cpu: {threads: 2}
    io: {threads: 2}
  stages:
    handle:
      pool: cpu
      steps: [submit: fetch, wait: fetch]
    fetch:
      pool: io
      steps: [submit: sign, wait: sign]
    sign:
      pool: cpu
      steps: [compute: 1ms]
  load:
    - {stage: handle, requests: 4}
predict:
  question: Two pools, and no task waits for its own. Is that safe?
  choices: [Yes. At any load, No. Two requests freeze it, No. It takes all four]
  answer: No. Two requests freeze it
  reveal: >-
    `cpu` waits for `io`, and `io` waits for `cpu`. So `handle` does wait for its own pool, by way
    of another. What counts is the whole chain of waits.
play:
  goal: Freeze both pools.
  hint: Fill `cpu` with `handle` tasks first. Where will `sign` run?
fix:
  task: Share out the same four threads so that it is safe at any load.
  hint: Draw an arrow from each pool to the pools that it waits for. Get rid of the ring.
  rules: {threads: 4, forbid: [inline, virtual], any_load: yes}
  answer: |
    pools:
      cpu: {threads: 2}
      io: {threads: 1}
      signers: {threads: 1}
    stages:
      handle:
        pool: cpu
        steps: [submit: fetch, wait: fetch]
      fetch:
        pool: io
        steps: [submit: sign, wait: sign]
      sign:
        pool: signers
        steps: [compute: 1ms]
    load:
      - {stage: handle, requests: 4}
  why: >-
    `cpu` waits for `io`, `io` waits for `signers`, and `signers` waits for nobody. The last pool
    always drains, and then so does each one before it.
  moral: Waits must run downhill. With no ring of pools, one thread each is enough.
