"""Print the speed ratios of docs/running.md. Each pair is timed side by side, on one thread."""

import argparse
import importlib

from threadpoolctl import threadpool_limits

from simloss.errors import DataUnavailableError
from simloss.sweep.provenance import processor

PARTS = ("mlp", "svm", "graphs", "images")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = f"{', '.join(PARTS)} (the default), or gpu (about five minutes)"
    parser.add_argument("parts", nargs="*", help=f"some of {known}")
    arguments = parser.parse_args()
    print(f"On {processor()}: CPU seconds, and wall seconds for a GPU\n")
    print("| Work | Seconds | Compared with | Ratio | Inverse |\n|---|---:|---:|---:|---:|")
    for part in arguments.parts or PARTS:
        benchmark = importlib.import_module(f"benchmarks.{part}")
        try:
            with threadpool_limits(1):
                rows = benchmark.measure()
        except DataUnavailableError as error:
            print(f"| {part}: not run. {error} | | | | |")
            continue
        for work, own, other in rows:
            ratios = f"{own / other:.3g} | {other / own:.3g}"
            print(f"| {work} | {own:.3g} | {other:.3g} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
