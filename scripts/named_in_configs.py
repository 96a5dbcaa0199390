"""An import-linter contract for the modules that YAML files name, which no import shows."""

import re
from pathlib import Path

from grimp import ImportGraph
from importlinter import Contract, ContractCheck, fields, output

_NAMED = re.compile(r"(\w+): *(simloss(?:\.\w+)+)")


class NamedInConfigs(Contract):
    """`allowed` has lines `key: package ...`. The key of a `_target_` is its file's folder."""

    folders = fields.ListField(subfield=fields.StringField())
    allowed = fields.ListField(subfield=fields.StringField())

    def check(self, graph: ImportGraph, verbose: bool) -> ContractCheck:
        packages = {line.split(":")[0]: line.split()[1:] for line in self.allowed}
        breaches = []
        for path in sorted(p for folder in self.folders for p in Path(folder).rglob("*.yaml")):
            for key, name in _NAMED.findall(path.read_text("utf-8")):
                role = path.parent.name if key == "_target_" else key
                if not {name, name.rpartition(".")[0]} & graph.modules:
                    breaches.append(f"{path}: {name} is in no module.")
                elif not name.startswith(tuple(f"{each}." for each in packages.get(role, []))):
                    breaches.append(f"{path}: a {role} may not come from {name}.")
        return ContractCheck(kept=not breaches, metadata={"breaches": breaches})

    def render_broken_contract(self, check: ContractCheck) -> None:
        for breach in check.metadata["breaches"]:
            output.print_error(breach)
