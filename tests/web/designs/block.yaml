# Our service
pools:
  p: {threads: 1}  # as deployed
stages:
  a:
    pool: p
    steps:
      - submit: b
      - wait: b
  b: {pool: p, steps: [sleep: 1ms]}
load:
- stage: a
  requests: 2
expect: deadlock
