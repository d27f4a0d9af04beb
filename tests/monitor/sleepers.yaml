about: Ten tasks that sleep for an hour, on one thread.
pools:
  web: {threads: 1}
stages:
  nap: {pool: web, steps: [sleep: 1h]}
load:
  - {stage: nap, requests: 10}
