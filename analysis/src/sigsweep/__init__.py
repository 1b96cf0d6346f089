"""sigsweep's result files as xarray Datasets and pandas tables. `sigsweep.plot` draws them."""

from importlib import import_module, metadata
from types import ModuleType
from typing import TYPE_CHECKING

from .dataset import open, open_many
from .result import ResultError
from .sensitivity import cn0_needed
from .tables import table

if TYPE_CHECKING:
    from . import plot

__all__ = ["ResultError", "cn0_needed", "open", "open_many", "plot", "table"]
__version__ = metadata.version("sigsweep")


def __getattr__(name: str) -> ModuleType:
    """Matplotlib is slow to import, so `plot` comes when it is asked for."""
    if name == "plot":
        return import_module(".plot", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
