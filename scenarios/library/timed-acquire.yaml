about: A time limit on the acquire sheds the load that two connections cannot serve.
pools:
  http: {threads: 8}
permits:
  db: 2
stages:
  query: {pool: http, steps: [{acquire: db, timeout: 1s}, probe: /delay/400, release: db]}
load:
  - {stage: query, requests: 8}
expect: safe
