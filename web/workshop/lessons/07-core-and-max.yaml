title: Core and max
story: >-
  This pool is elastic: two threads when it is quiet and up to eight under pressure, with a roomy
  queue to be on the safe side. Four requests need eight threads at the very most.
design: |
  pools:
    elastic:
      threads: 2
      max_threads: 8
      queue: 100
  stages:
    save:
      pool: elastic
      steps: [submit: write, wait: write]
    write:
      pool: elastic
      steps: [sleep: 10ms]
  load:
    - {stage: save, requests: 4}
predict:
  question: Both threads are blocked and tasks are queued. How many threads does the pool add?
  choices: [None, One, One for each queued task, All six]
  answer: None
  reveal: >-
    A pool grows past its core only when its queue is full, as Java's `ThreadPoolExecutor` does.
    This one would add its third thread for the 101st queued task. With an unlimited queue, never.
play:
  goal: Freeze it, and watch for the extra threads.
  hint: Two requests are enough.
fix:
  task: >-
    Make the pool really grow when these four requests need it to. Past eight threads it may turn
    work away, which is better than freezing.
  hint: When is a queue always full?
  rules: {threads: 8, core_threads: 2, pools: 1, forbid: [inline, virtual]}
  answer: |
    pools:
      elastic:
        threads: 2
        max_threads: 8
        queue: 0
    stages:
      save:
        pool: elastic
        steps: [submit: write, wait: write]
      write:
        pool: elastic
        steps: [sleep: 10ms]
    load:
      - {stage: save, requests: 4}
  why: >-
    A queue of 0 is always full, so a task that finds no idle thread gets a new one. Eight are
    enough for four requests.
  moral: The queue fills first. Behind a long queue, the maximum is decoration.
