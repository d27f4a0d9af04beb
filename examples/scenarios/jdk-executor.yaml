about: A report fans out to the executor that it runs on, and joins the parts.
pools:
  reports: {threads: 16, max_threads: 64, queue: 500, when_full: caller-runs}
stages:
  http:
    steps:
      - submit: report
      - wait: report
  report:
    pool: reports
    steps:
      - {submit: section, count: 4}
      - wait: section
  section:
    pool: reports
    steps:
      - sleep: 30ms
load:
  - {stage: http, requests: 10000, at_once: 200}
expect: deadlock
