"""Print the speed ratios of docs/speed.md. Each pair is timed side by side, on one thread."""

import argparse
import importlib

from threadpoolctl import threadpool_limits

from simloss.errors import DataUnavailableError
from simloss.sweep.provenance import processor

PARTS = ("mlp", "svm", "graphs", "images")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = f"{', '.join(PARTS)} (the default), or table1 (20 minutes of wall time on two cores)"
    parser.add_argument("parts", nargs="*", help=f"some of {known}")
    parser.add_argument("--table1-epochs", type=int, default=60, help="fewer for a quicker look")
    arguments = parser.parse_args()
    overrides = {"table1": [f"trainer.epochs={arguments.table1_epochs}"]}
    print(f"CPU seconds on {processor()}\n")
    print("| Work | Seconds | Compared with | Ratio | Inverse |\n|---|---:|---:|---:|---:|")
    for part in arguments.parts or PARTS:
        benchmark = importlib.import_module(f"benchmarks.{part}")
        try:
            with threadpool_limits(1):
                rows = benchmark.measure(*overrides.get(part, []))
        except DataUnavailableError as error:
            print(f"| {part}: not run. {error} | | | | |")
            continue
        for work, own, other in rows:
            ratios = f"{own / other:.3g} | {other / own:.3g}"
            print(f"| {work} | {own:.3g} | {other:.3g} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
