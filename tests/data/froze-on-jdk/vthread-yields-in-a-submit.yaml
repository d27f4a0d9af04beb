about: A virtual thread yields at the executor's lock, so two requests fill the queue, and one task is discarded.
pools:
  carriers: {threads: 1, on_wait: suspend}
  workers: {threads: 1, queue: 2, when_full: discard}
stages:
  request: {pool: carriers, steps: [submit: part, submit: part, {wait: part, pinned: true}]}
  part: {pool: workers, steps: [compute: 1ms]}
load: [{stage: request, requests: 2}]
expect: deadlock
