"""Compute sigsweep's workloads in your own program, and read, plot and export its result files.

- `Simulator` computes one point into NumPy, PyTorch or CuPy arrays, whole or in batches.
- `compute` computes a whole job, with its sweep, as an xarray Dataset.
- `open` and `open_many` read result files as xarray Datasets.
- `table` reads the result table as a pandas DataFrame.
- `pool` combines the points that differ only in `seed` or `offset`, such as those of a job array.
- `cn0_needed` computes a receiver's sensitivity from a result of the `detect` workload.
- `sigsweep.plot` has the standard plots, `sigsweep.export` writes other file formats, and `sigsweep.theory` has the
  formulas that the plots compare with.

Run `python -m sigsweep --help` for the command line.
"""

from importlib import import_module, util
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import plot
    from .batch import Batch
    from .dataset import open, open_many
    from .errors import JobError, JobWarning, ResultError
    from .in_memory import compute
    from .pooling import pool
    from .sensitivity import cn0_needed
    from .simulator import Simulator
    from .tables import table

    __version__: str

__all__ = [
    "Batch",
    "JobError",
    "JobWarning",
    "ResultError",
    "Simulator",
    "cn0_needed",
    "compute",
    "open",
    "open_many",
    "plot",
    "pool",
    "table",
]

# The module that defines each name. No module may have one of these names, because importing it would hide the name.
_HOMES = {
    "Batch": "batch",
    "JobError": "errors",
    "JobWarning": "errors",
    "ResultError": "errors",
    "Simulator": "simulator",
    "cn0_needed": "sensitivity",
    "compute": "in_memory",
    "open": "dataset",
    "open_many": "dataset",
    "pool": "pooling",
    "table": "tables",
}


def __getattr__(name: str) -> Any:
    """Import each name and each module on first use, because xarray, pandas and Matplotlib are slow to import."""
    if name in _HOMES:
        value = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    elif name == "__version__":
        value = import_module("importlib.metadata").version("sigsweep")
    elif name.isidentifier() and not name.startswith("_") and util.find_spec(f".{name}", __name__):
        value = import_module(f".{name}", __name__)
    else:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, "__version__"})
