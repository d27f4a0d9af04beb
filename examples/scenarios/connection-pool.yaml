about: An order writes its audit record in a new transaction, on a second connection.
pools:
  http: {threads: 200}
permits:
  db: 10
stages:
  order:
    pool: http
    steps:
      - {acquire: db, timeout: 30s}
      - sleep: 5ms
      - call: audit
  audit:
    steps:
      - {acquire: db, timeout: 30s}
      - sleep: 2ms
load:
  - {stage: order, requests: 10000}
expect: stall
