about: The pool's one thread waits in join, so ForkJoinPool adds a second. Each then takes one of two connections.
pools:
  fj: {threads: 1, on_wait: help}
permits:
  db: 2
stages:
  retry: {pool: fj, steps: [{submit: copy, after: 1s}, wait: copy]}
  copy: {pool: fj, steps: [{acquire: db, count: 2}]}
load: [{stage: retry, requests: 1}, {stage: copy, requests: 2}]
expect: deadlock
