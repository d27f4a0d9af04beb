# It cannot deadlock: the last request to take a thread never gets past its timed wait. Only exact
# search sees that, and at this size exact search does not finish.
pools:
  workers: {threads: 40}
stages:
  handle:
    pool: workers
    steps: [submit: fetch, {wait: fetch, timeout: 1s}, submit: fetch, wait: fetch]
  fetch: {pool: workers, steps: [sleep: 1ms]}
load:
  - {stage: handle, requests: 40}
