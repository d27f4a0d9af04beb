title: Just add a timeout
story: >-
  The review said "never wait without a timeout", so now `handle` gives up after 30 seconds. The
  service has not needed a restart since. But the graph of errors has grown spikes.
design: |
  pools:
    shared: {threads: 2}
  stages:
    handle:
      pool: shared
      steps:
        - submit: fetch
        - {wait: fetch, timeout: 30s}
    fetch:
      pool: shared
      steps: [probe: /delay/500]
  load:
    - {stage: handle, requests: 4}
predict:
  question: A burst fills the pool. What do its users see?
  choices:
    - Nothing unusual
    - A quick error
    - 30 seconds of silence, then an error
    - Silence for ever
  answer: 30 seconds of silence, then an error
  reveal: >-
    It is the same freeze, with an alarm clock. Nothing moves until a request fails. Fire a timeout
    and see who gets the thread: if another `handle` is first in the queue, it all starts again.
play:
  goal: Reach a stall, where only a timeout can move anything.
  hint: Send all four requests. Then let the two that have threads submit and wait.
fix:
  task: Keep the timeout, for when the upstream is slow. Make sure that the pool never needs it.
  hint: The timeout was never the problem, nor the cure. Use what the last lessons taught.
  rules: {threads: 2, any_load: yes}
  answer: |
    pools:
      entry: {threads: 1}
      fetchers: {threads: 1}
    stages:
      handle:
        pool: entry
        steps:
          - submit: fetch
          - {wait: fetch, timeout: 30s}
      fetch:
        pool: fetchers
        steps: [probe: /delay/500]
    load:
      - {stage: handle, requests: 4}
  why: >-
    `fetch` has a thread that no `handle` can take, so the wait ends without its timeout.
  moral: A timeout turns one long outage into many short ones.
