about: Three of ten replicas get 70% of the load. They fall behind while the others idle.
pools:
  app: {threads: 8, replicas: 10}
stages:
  request:
    pool: app
    steps:
      - sleep: {exponential: 100ms}
load:
  - {stage: request, requests: 20000, rate: 330/s, spread: {hot: 3, share: 70%}}
expect: safe
