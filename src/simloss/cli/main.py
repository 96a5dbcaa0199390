"""The `simloss` command. Each subcommand is imported only when it is called."""

import importlib
import os
import sys

from simloss import __version__
from simloss.errors import SimlossError, suggest

COMMANDS = {
    "run": "train what is missing of a run or a sweep (with Hydra's settings)",
    "reproduce": "run a paper's tables, and print its cells and verdicts",
    "leaderboard": "print the shipped standings of the known losses, or their scores",
    "status": "show done, running, failed, stale and missing runs",
    "report": "write tables, figures and index.html from stored results",
    "export": "print every stored score as CSV",
    "compare": "rank and test the methods in any table of scores",
    "predict": "apply a kept model to a new file",
    "data": "list or fetch the data sets",
}


def _usage() -> str:
    lines = [f"  {name:<13}{summary}" for name, summary in COMMANDS.items()]
    return "\n".join(
        ["usage: simloss COMMAND [--help]", "", "Does this loss really help?", "", *lines]
    )


def main(arguments: list[str] | None = None) -> int:
    command, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if command in ("-h", "--help", "--version"):
        print(__version__ if command == "--version" else _usage())
        return 0
    try:
        if command not in COMMANDS:
            raise SimlossError(f"There is no command '{command}'. {suggest(command, COMMANDS)}")
        return importlib.import_module(f"simloss.cli.{command}").main(rest)
    except BrokenPipeError:  # as in `simloss export | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (SimlossError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted. Finished runs are kept; repeat the command to go on.", file=sys.stderr)
        return 130
