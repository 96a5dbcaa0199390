"""Finding the runs of `experiment=leaderboard` in a store."""

import sys
from collections.abc import Iterable

from simloss.config.composing import Composer
from simloss.config.resolvers import suite
from simloss.config.runs import build_spec
from simloss.config.spec import RunSpec, spec_from_dict
from simloss.errors import SimlossError
from simloss.leaderboard.board import Board, board_of, loss_settings_of, setup_of
from simloss.leaderboard.field import BASELINE, CONDITIONS, FIELD
from simloss.old_report.sources import warn_of_stale
from simloss.store.run import Run, parse_variant
from simloss.store.store import Store
from simloss.sweep.staleness import Staleness
from simloss.text import listing


def experiment_spec(composer: Composer, condition: str, loss: str) -> RunSpec:
    overrides = ["experiment=leaderboard", f"condition={condition}", f"loss={loss}"]
    return build_spec(composer.compose(overrides), "classification")


def runs_set_up_as(
    setups: Iterable[str], datasets: Iterable[str], runs: Iterable[Run]
) -> list[Run]:
    """The runs, of any loss, that have one of these set-ups and one of these data sets as it is."""
    wanted, names = set(setups), set(datasets)
    return [
        run
        for run in runs
        if run.cell.dataset in names
        and "dataset." not in run.cell.variant
        and setup_of(spec_from_dict(run.config), parse_variant(run.cell.variant)) in wanted
    ]


def field_board(store: Store) -> Board:
    """The conditions and tables on which the store has every loss, as the experiment sets it."""
    composer = Composer()
    datasets = list(suite("psed", "psed_tables"))
    setups = [setup_of(experiment_spec(composer, name, BASELINE)) for name in CONDITIONS]
    losses = {name: loss_settings_of(experiment_spec(composer, "clean", name)) for name in FIELD}
    found = {
        (spec.condition.name, run.cell.dataset, run.cell.loss): run
        for run in runs_set_up_as(setups, datasets, store.runs(arrays=False))
        if losses.get(run.cell.loss) == loss_settings_of(spec := spec_from_dict(run.config))
        and not store.failure(run.cell)
    }
    wanted = [(name, table, loss) for name in CONDITIONS for table in datasets for loss in FIELD]
    missing = [key for key in wanted if key not in found]
    unfinished = {key[:2] for key in missing}
    lack = (
        f"{store.root} lacks {len(missing):,} of the leaderboard's {len(wanted):,} runs "
        f"({listing(map(' '.join, missing), 3)}). Train them with `make leaderboard`."
    )
    if len(unfinished) == len(CONDITIONS) * len(datasets):
        raise SimlossError(lack)
    if unfinished:
        print(f"warning: unfinished tables are left out. {lack}", file=sys.stderr)
    runs = [found[key] for key in wanted if key[:2] not in unfinished]
    warn_of_stale(map(Staleness(store).reason, runs), "this leaderboard")
    return board_of(store, runs)
