about: The permit covers the submit and not the work, so three permits let twelve run at once.
# Compare the peak use of `upstream` with the peak of `work`. To fix it, write the submit as
# {submit: work, hand_over: upstream}.
pools:
  front: {threads: 4}
  workers: {threads: 12}
permits:
  upstream: 3
stages:
  dispatch: {pool: front, steps: [acquire: upstream, submit: work, release: upstream]}
  work: {pool: workers, steps: [probe: /delay/500]}
load:
  - {stage: dispatch, requests: 12}
expect: safe
