about: A starved pool, a second connection taken while holding one, and a leak.
pools:
  shared: {threads: 4}
permits:
  db: 3
  files: 1
stages:
  handle:
    pool: shared
    steps:
      - acquire: files
      - {leak: files, chance: 1%}
      - release: files
      - submit: fetch
      - wait: fetch
      - {acquire: db, count: 2}
  fetch: {pool: shared, steps: [sleep: 1ms]}
load:
  - {stage: handle, requests: 100}
expect: deadlock
