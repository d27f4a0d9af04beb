about: A virtual thread for each URL, and eight permits to keep the probes polite.
pools:
  carriers: {threads: 2, on_wait: suspend}
permits:
  probes: 8
stages:
  sweep:
    pool: carriers
    steps:
      - {submit: live-site, count: 36}
      - {submit: broken-site, count: 4}
      - wait: live-site
      - wait: broken-site
  live-site: {pool: carriers, steps: [acquire: probes, probe: /delay/100-600, release: probes]}
  broken-site: {pool: carriers, steps: [acquire: probes, probe: /status/503, release: probes]}
load:
  - {stage: sweep, requests: 1}
expect: safe
