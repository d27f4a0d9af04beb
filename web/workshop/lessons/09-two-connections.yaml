title: Two connections
story: >-
  No task waits for another here. A payment opens a transaction, and then writes its audit record
  on a second connection. There are three threads and, to match, three connections.
design: |
  pools:
    http: {threads: 3}
  permits:
    db: 3
  stages:
    pay:
      pool: http
      steps:
        - acquire: db   # the transaction
        - acquire: db   # the audit record
        - sleep: 5ms
  load:
    - {stage: pay, requests: 6}
predict:
  question: Three threads each need two connections. What is the fewest that can never freeze?
  choices: [Three, Four, Five, Six]
  answer: Four
  reveal: >-
    At worst, every thread holds one and wants another. One spare lets one finish, and that frees
    two more. The rule is threads × (connections each − 1) + 1.
play:
  goal: Freeze it without any task waiting for another.
  hint: Give everyone one connection before anyone gets two.
fix:
  task: >-
    The database's owner will not give you a fourth connection, and a payment still needs two of
    `db` at once. Make do with three.
  hint: The rule has two sides. If connections cannot go up, what can come down?
  rules: {threads: 8, any_load: yes}
  answer: |
    pools:
      http: {threads: 2}
    permits:
      db: 3
    stages:
      pay:
        pool: http
        steps:
          - acquire: db   # the transaction
          - acquire: db   # the audit record
          - sleep: 5ms
    load:
      - {stage: pay, requests: 6}
  why: >-
    Two threads hold at most two connections while they wait, so the third lets one of them finish.
  moral: Whatever you hold while you wait can starve. Sometimes the fix is fewer threads.
