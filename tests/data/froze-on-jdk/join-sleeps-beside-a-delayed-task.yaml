about: The joiner sleeps before its delayed child is queued, and the other thread seems busy in Future.get.
pools:
  fj: {threads: 2, on_wait: help}
stages:
  retry: {pool: fj, steps: [{submit: part, after: 1s}, wait: part]}
  report: {pool: fj, steps: [submit: remote, wait: remote]}
  remote: {steps: [submit: part, wait: part]}
  part: {pool: fj, steps: [compute: 1ms]}
load: [{stage: retry, requests: 1}, {stage: report, requests: 1}]
expect: deadlock
