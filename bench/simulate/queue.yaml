about: Five threads with random arrivals and exponential work.
pools:
  workers: {threads: 5}
stages:
  request: {pool: workers, steps: [sleep: {exponential: 10ms}]}
load:
  - {stage: request, requests: 1, rate: 350/s}
