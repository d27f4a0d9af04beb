title: The slow leak
story: >-
  This service dies every few days, at no particular load, and a weekly restart "fixes" it. One
  query in a hundred takes an error path that forgets to return its connection.
design: |
  pools:
    web: {threads: 2}
  permits:
    db: 2
  stages:
    query:
      pool: web
      steps:
        - acquire: db
        - sleep: 5ms
        - {leak: db, chance: 1%}
  load:
    - {stage: query, requests: 10, at_once: 1}
predict:
  question: With 100 connections, and only ever one request at a time, how long would it last?
  choices: [For ever, About 100 requests, 'About 10,000 requests', About a million requests]
  answer: About 10,000 requests
  reveal: >-
    It loses one connection in 100 requests, and has 100 to lose. This freeze needs no burst and no
    race, only time. Until the last connection goes, every request is served.
play:
  goal: You control luck as well as time. Freeze it, one request after another.
  hint: Leak both connections. Then send one more request.
fix:
  task: You may have up to 100 connections. Try that first. Then make it safe at any load.
  hint: >-
    No number is enough. `leak` is the error path, and what it has lost cannot be released
    afterwards. Replace that step.
  rules: {threads: 2, permits: 100, any_load: yes}
  answer: |
    pools:
      web: {threads: 2}
    permits:
      db: 2
    stages:
      query:
        pool: web
        steps:
          - acquire: db
          - sleep: 5ms
          - release: db   # in a finally block
    load:
      - {stage: query, requests: 10, at_once: 1}
  why: >-
    Every path now gives the connection back, so there are always two.
  moral: Against a leak, capacity only buys time. Release on every path.
