"""A contestant's side of the protocol, for Python."""
import sys
import time


def serve(works):
    """Each work sets itself up, once, and returns the step to repeat."""
    steps = {}
    for line in sys.stdin:
        name, count = line.split()
        if name not in steps:
            steps[name] = works[name]()
        step = steps[name]
        start = time.perf_counter()
        for _ in range(int(count)):
            step()
        print(time.perf_counter() - start, 0, flush=True)
