about: A loop of 1 to 8 submits is given its largest count.
pools:
  work: {threads: 2, queue: 4}
stages:
  http: {steps: [submit: report, wait: report]}
  report: {pool: work, steps: [{submit: part, count: 8}, wait: part]}
  part: {pool: work, steps: [sleep: 1ms]}
load: [{stage: http, requests: 20, at_once: 2}]
expect: deadlock
