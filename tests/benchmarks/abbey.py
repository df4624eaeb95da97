"""The Abbey beside Dask, on the same graphs."""

from collections import Counter
from functools import partial

import dask.threaded

from course import abbey
from course.abbey import CALL, lift, tee
from course.timing import best_time, duration
from tests.benchmarks.report import print_table


def combine(*values):
    return (1 + sum(values)) % 1009


def graphs(side):
    """Each is a list of nodes, a node being the earlier ones that it reads. The last is wanted."""
    count = side * side
    yield "chain", [[], *([i] for i in range(count - 1))]
    yield "tree", [[]] * (count // 2) + [[2 * i, 2 * i + 1] for i in range(count // 2 - 1)]
    yield "grid", [[i - side] * (i >= side) + [i - 1] * (i % side > 0) for i in range(count)]


def as_tasks(nodes):
    """A task that calls one task for each node, and a tee for each that has several readers."""
    readers, node = Counter(source for sources in nodes for source in sources), lift(combine)

    def graph(result):
        copies = []
        for number, sources in enumerate(nodes[:-1]):
            made = yield CALL(node, *[copies[source].pop() for source in sources], new=1)
            if readers[number] > 1:
                made = yield CALL(tee, *made, new=readers[number])
            copies.append(made)
        yield CALL(node, *[copies[source].pop() for source in nodes[-1]], result)

    return graph


def main(tiny):
    rows = []
    for name, nodes in graphs(4 if tiny else 64):
        graph = {f"n{i}": (combine, *(f"n{s}" for s in sources)) for i, sources in enumerate(nodes)}
        key, ours = f"n{len(nodes) - 1}", partial(abbey.run, as_tasks(nodes))
        alone = partial(dask.get, graph, key)
        threaded = partial(dask.threaded.get, graph, key, num_workers=2)
        pairs = [(ours, alone), (partial(ours, seed=0), alone)]
        pairs.append((partial(ours, threads=True, monks=2), threaded))
        rows.append([name])
        for mine, theirs in pairs:
            assert mine().value == theirs()
            times = [best_time(each, 9) / len(nodes) for each in (mine, theirs)]
            rows[-1].append(f"{duration(times[0])} ({times[0] / times[1]:.2f})")
    print_table(["Time a node (over Dask's)", "first come", "random", "2 threads"], rows)
