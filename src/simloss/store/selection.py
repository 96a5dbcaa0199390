"""Choosing stored runs by tag and by setting."""

import argparse
import json
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from simloss.errors import ConfigError, suggest
from simloss.store.run import Cell, Run, parse_variant
from simloss.store.store import Store
from simloss.text import counted


@dataclass(frozen=True)
class Selection:
    """The runs that have any of the tags and meet every clause. With neither, all runs."""

    tags: tuple[str, ...] = ()
    where: tuple[str, ...] = ()  # each is KEY=VALUE[,VALUE] or KEY!=VALUE[,VALUE]

    def __post_init__(self) -> None:
        for clause in self.where:
            _parse(clause)

    @staticmethod
    def add_flags(parser: argparse.ArgumentParser) -> None:
        for flag, shape, meaning in (
            ("--tag", "NAME", "only runs with one of these tags"),
            ("--where", "KEY=VALUE", "only such runs, as in loss=ce,gce or model.width!=64"),
        ):
            parser.add_argument(
                flag, action="extend", nargs="+", default=[], metavar=shape, help=meaning
            )

    @classmethod
    def from_flags(cls, flags: argparse.Namespace) -> "Selection":
        tags = tuple(tag for given in flags.tag for tag in given.split(","))
        return cls(tags, tuple(flags.where))

    def __bool__(self) -> bool:
        return bool(self.tags or self.where)

    def __str__(self) -> str:
        return " ".join([f"tag={','.join(self.tags)}"] * bool(self.tags) + list(self.where))

    def cells(self, store: Store, planned: Iterable[Cell] = ()) -> set[Cell]:
        """The chosen ones of the store's cells, and of planned ones that have no run yet."""
        keys = {key for key, _, _ in map(_parse, self.where)}
        stored = {run.cell: _run_facts(run, keys) for run in store.runs(arrays=False)}
        facts = {cell: _cell_facts(cell) for cell in planned} | stored
        chosen = _tagged(store, self.tags) if self.tags else set(facts)
        known = {key for each in facts.values() for key in each}
        for key, wanted, values in map(_parse, self.where):
            if facts and key not in known:
                raise ConfigError(f"--where: no run has '{key}'. {suggest(key, known)}")
            if unsure := [c for c in chosen & facts.keys() - stored.keys() if key not in facts[c]]:
                print(
                    f"warning: --where takes {key} as null for {counted(len(unsure), 'run')}, "
                    "since only a file under runs/ has a run's default settings.",
                    file=sys.stderr,
                )
            having = {cell for cell, own in facts.items() if _plain(own.get(key, "null")) in values}
            chosen = chosen & having if wanted else chosen - having
        return chosen & set(facts)


def _tagged(store: Store, names: tuple[str, ...]) -> set[Cell]:
    tags = store.tags()
    for name in names:
        if name not in tags:
            advice = suggest(name, tags) if tags else f"Repeat the sweep with tag={name}."
            raise ConfigError(f"No run in {store.root} has the tag '{name}'. {advice}")
    return {cell for name in names for cell in tags[name]}


def _parse(clause: str) -> tuple[str, bool, list[object]]:
    key, equals, text = clause.partition("=")
    if not equals or not key.rstrip("! "):
        raise ConfigError(f"Cannot read --where {clause}. Write KEY=VALUE, as in loss=ce,gce.")
    # A comma in brackets is a list's. The whole text counts too, since a name may have commas.
    values = [_plain(value) for value in (text, *re.split(r",(?![^\[]*\])", text))]
    return key.rstrip("! ").strip(), not key.endswith("!"), values


def _plain(text: str) -> object:
    with suppress(ValueError):
        # So that 1e-3 is 0.001, and [1,2] is [1.0,2.0].
        return json.loads(text) if text.startswith("[") else float(text)
    return text.strip()


def _cell_facts(cell: Cell) -> dict[str, str]:
    changed = parse_variant(cell.variant)
    condition = "custom" if any(key.startswith("condition.") for key in changed) else "clean"
    return {"condition": condition, **changed, **vars(cell)}


def _run_facts(run: Run, wanted: set[str]) -> dict[str, str]:
    facts = {"run": run.key, "origin": run.data["origin"], **_cell_facts(run.cell)}
    if wanted <= set(facts):
        return facts
    from simloss.config.settings import settings, spell
    from simloss.config.spec import spec_from_dict

    return {key: spell(v) for key, v in settings(spec_from_dict(run.config)).items()} | facts
