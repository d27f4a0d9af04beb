title: Two services
story: >-
  Two teams, two servers. To show an order, `shop` asks `bank` for a balance. To show a bill, `bank`
  asks `shop` for a price. Each team has checked that its server never waits for its own pool.
design: |
  pools:
    shop: {threads: 2}
    bank: {threads: 2}
  stages:
    order:
      pool: shop
      steps: [submit: balance, wait: balance]
    bill:
      pool: bank
      steps: [submit: price, wait: price]
    price: {pool: shop, steps: [sleep: 5ms]}
    balance: {pool: bank, steps: [sleep: 5ms]}
  load:
    - {stage: order, requests: 2}
    - {stage: bill, requests: 2}
predict:
  question: Two servers call each other. Which load test would find the freeze?
  choices: [A flood of orders, A flood of bills, Either flood, Only both at once]
  answer: Only both at once
  reveal: >-
    Either flood alone gets through. Together, each server fills with callers, and the replies
    queue behind them. Each team's dump says that the other team's server is slow.
play:
  goal: Freeze both servers.
  hint: Fill both pools with requests before anybody calls across.
fix:
  task: >-
    Make it safe at any load. Work cannot move to the other server, but a server may have several
    pools.
  hint: Neither `price` nor `balance` waits for anybody. Must they queue behind tasks that do?
  rules:
    threads: 4
    forbid: [inline, virtual]
    apart: [[order, price], [bill, balance]]
    any_load: yes
  answer: |
    pools:
      shop: {threads: 1}
      prices: {threads: 1}
      bank: {threads: 2}
    stages:
      order:
        pool: shop
        steps: [submit: balance, wait: balance]
      bill:
        pool: bank
        steps: [submit: price, wait: price]
      price: {pool: prices, steps: [sleep: 5ms]}
      balance: {pool: bank, steps: [sleep: 5ms]}
    load:
      - {stage: order, requests: 2}
      - {stage: bill, requests: 2}
  why: >-
    `price` now has a thread that no `order` can hold. So every `bill` ends, which frees `bank` for
    the balances.
  moral: Two safe services can make one unsafe system. Keep a lane free for replies.
