"""The benchmark's models in SimPy. Usage: peer.py MODEL SECONDS

Prints the requests that completed and their mean latency in milliseconds.
"""

import random
import sys
from collections.abc import Callable, Generator

import simpy

Process = Generator[simpy.Event, object, None]
Request = Callable[[], Process]


def queue(env: simpy.Environment, latencies: list[float]) -> tuple[float, Request]:
    """queue.yaml."""
    workers = simpy.Resource(env, 5)

    def request() -> Process:
        start = env.now
        with workers.request() as thread:
            yield thread
            yield env.timeout(random.expovariate(100))
        latencies.append(env.now - start)

    return 350, request


def per_stage_pools(env: simpy.Environment, latencies: list[float]) -> tuple[float, Request]:
    """The built-in scenario of that name, at 100,000 requests a day."""
    entry = simpy.Resource(env, 5)
    fetchers = simpy.Resource(env, 5)
    pushers = simpy.Resource(env, 10)

    def fetch() -> Process:
        with fetchers.request() as thread:
            yield thread
            yield env.timeout(random.uniform(0.5, 2.5))

    def push() -> Process:
        yield env.timeout(0.05)
        with pushers.request() as thread:
            yield thread

    def handle() -> Process:
        start = env.now
        yield env.timeout(0.01)
        with entry.request() as thread:
            yield thread
            yield from fetch()
            env.process(push())
        latencies.append(env.now - start)

    return 100_000 / 86_400, handle


def arrivals(env: simpy.Environment, rate: float, request: Request, seconds: float) -> Process:
    while env.now < seconds:
        env.process(request())
        yield env.timeout(random.expovariate(rate))


def main() -> None:
    models = {"queue": queue, "per-stage-pools": per_stage_pools}
    random.seed(1)
    env = simpy.Environment()
    latencies: list[float] = []
    rate, request = models[sys.argv[1]](env, latencies)
    env.process(arrivals(env, rate, request, float(sys.argv[2])))
    env.run()
    print(len(latencies), 1000 * sum(latencies) / len(latencies))


if __name__ == "__main__":
    main()
