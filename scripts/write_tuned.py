"""Write the choices of `experiment=psed_tune` into conf/. No test score is read."""

import sys
from collections import defaultdict

import numpy as np
import yaml

from simloss.files import atomic_write
from simloss.locations import CONF, Locations
from simloss.protocols.tuning import narrowest_near_best
from simloss.store.store import Store
from simloss.sweep import ledger

TUNED = CONF / "protocol_model" / "psed_paper" / "tuned_values.yaml"
HEADER = "# @package _global_\n# Written by `make tune-psed`, from validation accuracy alone.\n"


def main() -> None:
    store = Store(Locations.from_environment().results)
    accuracy: dict[str, dict[tuple[int, float], float]] = defaultdict(dict)
    origins = {}
    for entry in dict(ledger.sweeps(store.root)).get("psed_tune", []):
        run = store.get(entry.cell)
        if run is None or run.key != entry.key:
            continue
        width, origins[run.cell.dataset] = (
            run.config["model"]["arguments"]["width"],
            run.data["origin"],
        )
        means = np.nan_to_num(run.arrays["held_out_scores"].mean(axis=(0, 1)))
        for rate, mean in zip(run.config["grid"]["lr"], means, strict=True):
            accuracy[run.cell.dataset][width, rate] = float(mean)
    if not accuracy:
        sys.exit("No tuning run is stored: run `simloss run experiment=psed_tune` first.")
    tuned = yaml.safe_load(TUNED.read_text())["tuned"]
    for dataset, scores in accuracy.items():
        width, rate = narrowest_near_best(scores)
        tuned[dataset] = {"width": width, "lr": rate}
        tuned[dataset] |= {"tuned_on": "stand-in"} if origins[dataset] != "original" else {}
    with atomic_write(TUNED) as scratch:
        scratch.write_text(HEADER + yaml.safe_dump({"tuned": tuned}, default_flow_style=None))
    print(f"Wrote the settings of {len(accuracy)} data sets to {TUNED}")


if __name__ == "__main__":
    main()
