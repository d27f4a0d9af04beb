about: Virtual threads take two connections. The query between them is left out.
pools:
  carriers: {threads: 4, on_wait: suspend}
permits: {db: 10}
stages:
  order: {pool: carriers, steps: [acquire: db, call: audit]}
  audit: {steps: [acquire: db]}
load: [{stage: order, requests: 50}]
expect: deadlock
