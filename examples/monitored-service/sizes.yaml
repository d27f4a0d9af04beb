# Edit this while the service runs. With one thread in `orders`, the queue fills and alarms sound.
pools:
  orders: {threads: 4, queue: 50}
  payments: {threads: 4}
