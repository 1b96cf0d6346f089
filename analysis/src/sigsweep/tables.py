"""Reads the result table, which holds the summaries of each point, as a pandas DataFrame."""

from contextlib import closing
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import sources
from .study import Paths, Study, expand


def table(paths: Paths) -> pd.DataFrame:
    """Read the result table of one or more result files. It is the table that `sigsweep show --csv` prints.

    Parameters
    ----------
    paths
        One path, a list of paths, or a glob pattern as a string. Several files are joined as in `open_many`.

    Returns
    -------
    pandas.DataFrame
        A row for each point or, if the workload's table has an axis such as `prn`, for each label that a point has. The
        columns are the swept parameters and then the summaries, which are NaN or NA for an unfinished point. With
        several files, the first column is `file`.

    Raises
    ------
    ResultError
        If a file is not a readable result, or if the files cannot be joined.
    """
    with closing(Study(expand(paths))) as study:
        return first_rows(study, len(study.finished))


def rows_per_point(study: Study) -> int:
    """Return the number of table rows for each point: the length of the table's axis, or 1 if it has none."""
    axis = study.first.workload.table_axis
    return int(study.length(axis).max()) if axis else 1


def _column(study: Study, name: str, points: int) -> Any:
    """Return one summary's column for the first `points` points. Integers and flags with gaps get nullable types."""
    array = study.first.arrays[name]
    indices = [np.arange(points), *(np.arange(rows_per_point(study)) for _ in array.dims)]
    read = study.read(name, indices, np.dtype(float) if study.has_gaps(name) else study.dtype(name))
    values: NDArray[Any] = np.repeat(read, 1 if array.dims else rows_per_point(study))
    if array.dtype.kind == "f" or not study.has_gaps(name):
        return values
    return pd.array(values, dtype="boolean" if array.dtype == np.int8 else "Int64")


def first_rows(study: Study, points: int) -> pd.DataFrame:
    """Return the rows of the result table that belong to the first `points` points."""
    rows = np.repeat(np.arange(points), rows_per_point(study))
    frame = study.parameters.iloc[rows].reset_index(drop=True)
    if len(study.results) > 1:
        frame.insert(0, "file", study.files()[rows])
    for name in dict.fromkeys(name for result in study.results for name in result.workload.columns):
        if name in study.first.scales:
            frame[name] = np.tile(study.first.scales[name][0], points)
        elif name in study.first.arrays:
            frame[name] = _column(study, name, points)
    if (flag := study.first.workload.table_filter) in study.first.arrays:
        frame = frame[pd.array(_column(study, flag, points), dtype="boolean").fillna(True)].reset_index(drop=True)
    frame.attrs["sources"] = sources.attribute(study.results)
    return frame
