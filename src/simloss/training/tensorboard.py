"""Live curves, through torch's own TensorBoard writer."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from simloss.config.spec import RunSpec
from simloss.errors import require
from simloss.training.contract import Member
from simloss.training.history import History


@contextmanager
def curve_writer(
    folder: Path, spec: RunSpec
) -> Iterator[Callable[[Sequence[Member], History], None]]:
    """A `Resources.on_epoch` that logs every fit's loss and held-out score under `folder`."""
    require("tensorboard", extra="tensorboard")
    from torch.utils.tensorboard import SummaryWriter

    settings = [",".join(f"{k}={v}" for k, v in each.items()) for each in spec.candidates]
    logged: dict[Member, int] = {}

    def log(members: Sequence[Member], history: History) -> None:
        curves = {"loss": history.loss, f"held_out_{spec.metric}": history.held_out}
        for row, member in enumerate(members):
            split, repeat, candidate = member
            fit = f"{settings[candidate]}/split{split}/repeat{repeat}"
            for epoch in range(logged.get(member, 0), history.done):  # all, after a resumption
                for name, values in curves.items():
                    writer.add_scalar(f"{name}/{fit}", values[row, epoch], epoch + 1)
            logged[member] = history.done

    shutil.rmtree(folder, ignore_errors=True)  # an earlier attempt's curves would be drawn over
    with SummaryWriter(str(folder), flush_secs=5) as writer:
        yield log
