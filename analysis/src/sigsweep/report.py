"""Builds the report: one self-contained HTML page with a result's plots, table and job."""

import base64
import io
from html import escape
from importlib import resources
from string import Template
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .dataset import as_dataset
from .errors import ResultError
from .figures import Drawing, drawings
from .job import sweep_dims, swept
from .pooling import has_parts, pool
from .study import Study
from .tables import first_rows, rows_per_point

MAX_ROWS = 500  # The report's table is cut to this many rows.


def _provenance_html(study: Study, results: xr.Dataset) -> str:
    """Return the entries of the definition list that says what was computed, where, and in how much time."""
    attrs = results.attrs
    facts = {
        "Workload": attrs["workload"],
        "Points": f"{len(study.finished):,}"
        + (f", in a sweep of {', '.join(swept(results))}" if swept(results) else ""),
        "Computed on": attrs["device"],
        "Computing time": f"{attrs['seconds']:,.3g} s" if attrs["seconds"] < 100 else f"{attrs['seconds']:,.0f} s",
        "sigsweep version": attrs["sigsweep_version"],
    }
    return "".join(f"<dt>{name}</dt><dd>{escape(value)}</dd>" for name, value in facts.items())


def progress(results: xr.Dataset) -> str:
    """Return a warning that says how much of an unfinished result is done, or "" if the result is finished."""
    finished, attrs = results["finished"], results.attrs
    if finished.all():
        return ""
    return (
        f"This result is not finished: {int(finished.sum()):,} of {finished.size:,} points and "
        f"{attrs['units_done']:,} of {attrs['units_in_all']:,} units are done. Run the job again to resume it."
    )


def _figure_html(drawing: Drawing) -> str:
    """Return a <figure> element with the drawing embedded as a PNG image."""
    image = io.BytesIO()
    drawing.figure.savefig(image, format="png", dpi=160)
    source, caption = base64.b64encode(image.getvalue()).decode(), escape(drawing.caption)
    class_attribute = ' class="wide"' if drawing.figure.get_figwidth() > 10 else ""
    return (
        f'<figure id="{drawing.name}"{class_attribute}><img alt="{caption}" src="data:image/png;base64,{source}">'
        f"<figcaption>{caption}</figcaption></figure>\n"
    )


def _cell_html(value: Any, column: str) -> str:
    if pd.isna(value):
        return "\N{EN DASH}"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    digits = 13 if column.endswith("gps_time_s") else 7  # A GPS time has ten digits before its milliseconds.
    return f"{value:.{digits}g}" if isinstance(value, float) else escape(str(value))


def _frame_html(table: pd.DataFrame) -> str:
    head = "".join(f"<th>{escape(name)}</th>" for name in table.columns)
    rows = "".join(
        "<tr>" + "".join(f"<td>{cell}</td>" for cell in map(_cell_html, row, table.columns)) + "</tr>\n"
        for row in table.itertuples(index=False)
    )
    return f'<div class="table"><table><thead><tr>{head}</tr></thead><tbody>\n{rows}</tbody></table></div>'


def _table_html(study: Study) -> str:
    """Return the result table, cut to the points that fit in MAX_ROWS rows. It shows at least one point."""
    points = min(len(study.finished), max(1, MAX_ROWS // rows_per_point(study)))
    truncation_note = (
        f"<p>The table shows only the first {points:,} points. "
        "<code>python -m sigsweep export FILE -o table.csv</code> writes the whole table.</p>"
    )
    return _frame_html(first_rows(study, points)) + (truncation_note if points < len(study.finished) else "")


def _pooled_html(results: xr.Dataset) -> str:
    """Return the section with the pooled table or with the reason why there is none, if the result has parts."""
    if not has_parts(results):
        return ""
    heading = "<h2>The pooled table</h2>\n"
    try:
        pooled = pool(results)
    except ResultError as error:
        return f'{heading}<p class="warning">The result is not pooled: {escape(str(error))}.</p>'
    names = [str(name) for name, array in pooled.data_vars.items() if array.ndim == len(sweep_dims(pooled))]
    table = pooled[names].expand_dims("only").to_dataframe(["only", *sweep_dims(pooled)]).reset_index()
    note = f"<p>The table shows only the first {MAX_ROWS:,} points.</p>" if len(table) > MAX_ROWS else ""
    return heading + _frame_html(table[[*swept(pooled), *names]][:MAX_ROWS]) + note


def page(study: Study) -> str:
    """Return the HTML text of the report on a study."""
    results, others = as_dataset(study), len(study.results) - 1
    warning = progress(results)
    figures = "".join(map(_figure_html, drawings(results)))
    return Template(resources.files(__package__).joinpath("report.html").read_text("utf-8")).substitute(
        title=escape(study.first.path.name + (f" and {others} more" if others else "")),
        warning=f'<p class="warning">{warning}</p>' if warning else "",
        facts=_provenance_html(study, results),
        figures=figures or "<p>This result has no data to plot.</p>",
        table=_table_html(study),
        pooled=_pooled_html(results),
        job_heading="The first file's job" if others else "The job",
        job=escape(results.attrs["job"]),
    )
