about: Twenty replicas of 16 threads can ask for 320 connections, and the database has 200.
pools:
  app: {threads: 16, replicas: 20}
permits:
  database: 200
stages:
  request:
    pool: app
    steps:
      - {acquire: database, timeout: 50ms}
      - sleep: {lognormal: 80ms, p99: 400ms}
load:
  - stage: request
    requests: 100000
    rate: 1200/s
    peaks: [{at: 30s, for: 10s, rate: 2400/s}]
expect: safe
