about: Sixty-four threads share one core. Past the first few, they only slow each other down.
cpu_quota: 1
pools:
  workers: {threads: 64}
stages:
  request:
    pool: workers
    steps:
      - compute: 20ms
      - sleep: 5ms..15ms
load:
  - {stage: request, requests: 50000, rate: 42/s}
expect: safe
