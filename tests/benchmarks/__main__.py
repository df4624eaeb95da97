"""Print the tables of the benchmark page: python -m tests.benchmarks [--tiny] [NAME ...]

Each name is a module here. `--tiny` runs it on small inputs, to show only that it still works.
"""

import importlib
import pkgutil
import sys
from pathlib import Path

EVERY = sorted({each.name for each in pkgutil.iter_modules([str(Path(__file__).parent)])})

for name in [word for word in sys.argv[1:] if word != "--tiny"] or EVERY:
    if name not in ("__main__", "report"):
        print(f"## {name}\n", flush=True)
        importlib.import_module(f"tests.benchmarks.{name}").main(tiny="--tiny" in sys.argv)
