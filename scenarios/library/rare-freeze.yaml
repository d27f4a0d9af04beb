about: At low traffic the shared pool runs for days before it freezes, so tests never see it.
pools:
  shared: {threads: 5, max_threads: unlimited}
stages:
  handle:
    pool: shared
    steps:
      - submit: fetch
      - wait: fetch
      - {submit: push, after: 50ms}
  fetch:
    pool: shared
    steps:
      - probe: /delay/500-2500
  push:
    pool: shared
    steps:
      - probe: /status/200
load:
  - {stage: handle, requests: 900000, rate: 30000/d, after: 10ms}
expect: deadlock
