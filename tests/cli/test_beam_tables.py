"""Tests the readers of directions, delays and amplitudes on tables in the forms that people save."""

import h5py
import numpy as np
import pytest
from driver import assert_close, assert_identical

MODEL = {"model": "mwa_pb", "frequencies_hz": 1.5e8}
DELAYS = [[0, 2, 4, 6] * 4, [32] + [1] * 15, [3] * 16]
AMPLITUDES = [[0.5, 1] * 16, [0.25] * 32, [1] * 31 + [0]]


def saved(sigsweep, text, name="t.csv"):
    (sigsweep.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


@pytest.mark.parametrize(
    "text",
    [
        "az_deg,za_deg\n10.5,20\n-200,45.25",
        '\ufeff"ZA (deg)", Az_Deg ,name\r\n20,10.5,"Cen ""A"""\r\n,,\r\n45.25,-200,"Hydra,\r\nA"\r\n',
        "az_deg,za_deg\r10.5,20\r\r-2e2,45.25\r",
        "sep=;\nSources of 3 May;;\n\nname;az_deg;za_deg;\nx;10,5;20;\ny;-200;45,25;\n;;;\n",
        'az_deg,za_deg,note\n"10,5",20\n# a "remark\n-200,"45,25",faint\n',
        "# made by NumPy\n# az_deg za_deg\n1.05e+01  2.0e+01\n  -200\t45.25 \n",
        "az_deg\tza_deg\tsource name\n10.5\t20\tCen A\n-200\t45.25\t\n",
        "# az_deg za_deg\n10.5,20\n-200,45.25\n",
        "# az_deg, za_deg\n10.5 20\n-200 45.25\n",
        "# za_deg and az_deg\nname az_deg za_deg\n#1 10.5 20\n#2 -200 45.25\n",
        "name,az_deg,za_deg\nMedian,10.5,20\nSum,-200,45.25\n",
        "| az_deg | za_deg |\n| 10.5 | 20 |\n| -200 | 45.25 |\n",
        f",az_rad,za_deg\n0,{np.radians(10.5):.17g},20\n1,{np.radians(-200):.17g},45.25\n",
        "name,az_deg,za_deg\nCentaure \xe9toil\xe9,10.5,20\nb,-200,45.25\n".encode("latin-1"),
    ],
)
def test_direction_tables_give_the_directions_of_a_list(sigsweep, text):
    out = sigsweep.beam(**MODEL, directions={"file": saved(sigsweep, text)})
    assert_close(np.degrees([out["az_rad"], out["za_rad"]]), [[10.5, -200], [20, 45.25]], relative=1e-15)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("10,20\n30,40\n", ["header", "az_deg and za_deg"]),
        ("az,el\n1,2\n", ["header", "az_deg and za_deg"]),
        ("", ["header"]),
        ("az_deg,za_deg\n\n", ["0 directions"]),
        ("az_deg,za_deg\n1,2\n10,5,20,5\n", ["t.csv:3", "4 fields", "decimal commas"]),
        ("az_deg,za_deg\r\n1,2\r\n\r\n3,\r\n", ["t.csv:4", "za_deg", "not a number"]),
        ("az_deg,za_deg\n1,2\n#N/A,#N/A\n", ["t.csv:3", "#N/A"]),
        ("# az_deg,za_deg\n#DIV/0!,2\n", ["t.csv:2", "#DIV/0!"]),
        ("az_deg,za_deg\n1,nan\n", ["t.csv:2", '"nan"']),
        ("name,az_deg,za_deg\na,1,2\nb,3,4\nTotal,4,6\n", ["t.csv:4", "sum up"]),
        ("az_deg;za_deg\n1.000,5;2\n", ["t.csv:2", "1.000,5"]),
        ("az_rad,za_rad\n1,45\n", ["t.csv:2", "za_rad is 45", "0 to pi"]),
        ("az_deg,za_deg,az_deg\n1,2,3\n", ["two columns", "az_deg"]),
        ("name az_deg za_deg\nPSR 1 2 3\n", ["t.csv:2", "4 fields"]),
        ('az_deg,za_deg,name\n1,2,"open\n3,4,b\n', ["t.csv:2", "never closed"]),
        ("az_deg\tza_deg\n1\t2\n".encode("utf-16"), ["not plain text", "UTF-8"]),
        ("name,RA,Dec\na,1,2\n", ["unit", "rename them to ra_deg and dec_deg"]),
        ("ra_deg,dec_deg\n09:18:06,-12:05:44\n", ["t.csv:2", "sexagesimal", "decimal degrees"]),
        ("ra_deg,dec_deg\n139.5,-12\u00b005'\n", ["t.csv:2", "dec_deg", "sexagesimal"]),
        ("ra_deg dec_deg\n09 18 06 -12 05 44\n", ["t.csv:2", "6 fields", "sexagesimal"]),
        ("ra_deg,dec_deg\n1,91\n", ["t.csv:2", "dec_deg is 91", "-90 to 90"]),
        ("# ra_deg,dec_deg,az_deg,za_deg\n1,2,3,181\n", ["t.csv:2", "za_deg is 181"]),
        pytest.param("x" * 100_000, ["longer than"], id="long"),
    ],
)
def test_invalid_or_ambiguous_direction_tables_are_refused(sigsweep, text, words):
    sigsweep.refused({"beam": {**MODEL, "directions": {"file": saved(sigsweep, text)}}}, "t.csv", *words)


def test_long_files_are_read_chunk_by_chunk(sigsweep):
    az, za = np.random.default_rng(1).random((2, 20_011)) * [[360], [100]]
    rows = "".join(
        f"{a:.17g},{z:.17g}\r\n" + "\r\n" * (i % 7 == 0) for i, (a, z) in enumerate(zip(az, za, strict=True))
    )
    with h5py.File(sigsweep.folder / "t.h5", "w") as file:
        file.create_dataset("az_deg", data=az, compression="gzip")
        file["za_deg"] = za.astype(">f8")
    listed = sigsweep.beam(**MODEL, directions={"az_deg": az.tolist(), "za_deg": za.tolist()})
    for name in (saved(sigsweep, "az_deg,za_deg\r\n" + rows), "t.h5"):
        assert_identical(sigsweep.beam(**MODEL, directions={"file": name}, batch=3000), listed)


def test_the_horizon_survives_rounding(sigsweep):
    with h5py.File(sigsweep.folder / "t.h5", "w") as file:
        file["az_rad"], file["za_rad"] = [0, 1], np.array([np.pi / 2, 1.571], "f4")
    assert sigsweep.beam(**MODEL, directions={"file": "t.h5"})["below_horizon"] == 1
    angles = ["1.5708", "1.5707964", "1.57079633", "1.5707963267949", "1.5708000", "1.571", "3.141593"]
    name = saved(sigsweep, "az_rad,za_rad\n" + "".join(f"0,{za}\n" for za in angles))
    assert (sigsweep.beam(**MODEL, directions={"file": name})["za_rad"] == np.pi / 2).tolist() == [1, 1, 1, 1, 0, 0, 0]


@pytest.mark.parametrize(("at", "value", "code"), [(3, 45, 2), (9999, np.nan, 2), (5000, np.nan, 1)])
def test_a_wrong_direction_in_hdf5_is_named_as_soon_as_it_shows(sigsweep, at, value, code):
    with h5py.File(sigsweep.folder / "t.h5", "w") as file:
        file["az_rad"], file["za_rad"] = np.zeros(10_000), np.where(np.arange(10_000) == at, value, 0.1)
    done = sigsweep.attempt({"beam": {**MODEL, "directions": {"file": "t.h5"}}})
    assert (done.returncode, f"direction {at}: za_rad is {value}" in done.stderr) == (code, True), done.stderr


@pytest.mark.parametrize(
    ("datasets", "words"),
    [
        ({"ra": [1], "dec": [2]}, "rename them to ra_deg and dec_deg"),
        ({"ra_deg": ["09:18:06"], "dec_deg": ["-12:05:44"]}, "sexagesimal"),
    ],
)
def test_sky_coordinates_in_hdf5_must_be_decimal_degrees(sigsweep, datasets, words):
    with h5py.File(sigsweep.folder / "t.h5", "w") as file:
        file.update(datasets)
    sigsweep.refused({"beam": {**MODEL, "directions": {"file": "t.h5"}}}, "t.h5", words)


def table(rows, separator=",", end="\n", label=None, form="{:g}"):
    lines = [([label.format(i)] if label else []) + [form.format(x) for x in row] for i, row in enumerate(rows)]
    return "".join(separator.join(line) + end for line in lines)


def assert_same_tiles(from_table, from_lists):
    """Asserts that two results are identical, apart from the names that a table may give its tiles."""
    assert_identical({name: array for name, array in from_table.items() if name != "tile_name"}, from_lists)


def header(rows, form="d{}", separator=",", start=0):
    return separator.join(form.format(start + i) for i in range(len(rows[0]))) + "\n"


@pytest.mark.parametrize(
    "save",
    [
        table,
        lambda rows: "\ufeff" + table(rows, ", ", "\r\n") + ",,,\r\n",
        lambda rows: "Array of 3 May 2026\n\n" + table(rows, ";", ";\r").replace(".", ","),
        lambda rows: "# by NumPy\n" + table(rows, " ", form="{:.18e}"),
        lambda rows: header(rows, "Dipole {}", "\t") + table(rows, "\t"),
        lambda rows: "Tile," + header(rows) + table(rows, label="Tile{:03}"),
        lambda rows: table(rows, label="LBA{}"),
        lambda rows: "," + header(rows, "{}") + table(rows, label="{}"),
        lambda rows: "gridpoint," + table([np.arange(len(rows[0])) % 16]) + table(rows, label="{}"),
        lambda rows: "tile_id," + header(rows, "{}", start=1) + table(rows, label="1{}"),
        lambda rows: header(rows).replace("\n", ",notes,tile\n") + table(rows, end=",as new,51\n"),
        lambda rows: "Title\nnotes;year;" + header(rows, "Dipole {}", ";", 1) + table(rows, ";", label=";202{}"),
        lambda rows: "," + header(rows, "{}").replace("\n", ",name\n") + table(rows, end=",a\n", label="{}"),
        lambda rows: "tile," + header(rows).replace("\n", ",notes\n") + table(rows, end=",old, bent\n", label="{}"),
        lambda rows: "# " + header(rows, separator=" ").replace("\n", " notes\n") + table(rows, " ", " as new\n"),
        lambda rows: header(rows) + table(rows, label="T{}"),
    ],
)
def test_tile_tables_give_the_tiles_of_lists(sigsweep, save):
    job = {**MODEL, "directions": {"sobol": 9}}
    files = {"delays": saved(sigsweep, save(DELAYS), "d.csv"), "amplitudes": saved(sigsweep, save(AMPLITUDES))}
    assert_same_tiles(sigsweep.beam(**job, **files), sigsweep.beam(**job, delays=DELAYS, amplitudes=AMPLITUDES))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (table([[0] * 16, [33] * 16]), ["t.csv:2", "delays", "33"]),
        (table([[1.5] * 16]), ["t.csv:1", "whole numbers"]),
        ("o," + table([[0] * 15, [0] * 16]), ["t.csv:1", "column 1"]),
        (table([[0] * 15, [0] * 16]), ["t.csv:1", "15 values"]),
        (table([[0] * 5, [0] * 16]), ["t.csv:1", "5 values"]),
        (table([[0] * 16, [0] * 15]), ["t.csv:2", "15 values"]),
        (table(DELAYS, label="{}"), ["t.csv:1", "17 values"]),
        (header(DELAYS, "{}") + table(DELAYS), ["counts up", "header"]),
        (table([[np.nan] * 16, [0] * 16]), ["t.csv:1", '"nan"']),
        ("X," * 15 + "X\n" + header(DELAYS, "{}") + table(DELAYS), ["counts up"]),
        (table([[1]] * 16), ["t.csv:1", "1 value"]),
        ("nothing\n", ["no row of 16"]),
    ],
)
def test_invalid_or_ambiguous_tile_tables_are_refused(sigsweep, text, words):
    sigsweep.refused({"beam": {**MODEL, "directions": {"sobol": 1}, "delays": saved(sigsweep, text)}}, *words)


def test_lists_and_tables_are_swept_stored_and_checked_for_changes(sigsweep):
    sweep = {"delays": [DELAYS[0], DELAYS, saved(sigsweep, table(DELAYS))]}
    job = {"beam": {**MODEL, "directions": {"sobol": 9}}, "sweep": sweep}
    out = sigsweep.run(job)
    assert out["tile_count"].tolist() == [1, 3, 3]
    assert (out["jones"][1] == out["jones"][2]).all()
    assert out["delays"][0].decode() == str(DELAYS[0])
    assert_identical(sigsweep.run(sigsweep.call("show", "job.h5", "--job").stdout), out)
    saved(sigsweep, table(DELAYS[::-1]))
    sigsweep.refused(job, "t.csv has changed")


def test_typeset_numbers_keep_their_values(sigsweep):
    text = "\u0394az_rad;az_deg;za_deg\n1;10,5\u00a0;\u202f20\n2;\u2212200;45,25\n"
    out = sigsweep.beam(**MODEL, directions={"file": saved(sigsweep, text)})
    assert_close(np.degrees([out["az_rad"], out["za_rad"]]), [[10.5, -200], [20, 45.25]], relative=1e-15)


ONES = table([[1] * 16])
AS_TEXT = sorted(map(str, range(16)))
X, Y = (",".join(f"{feed}{i}" for i in range(16)) for feed in "xy")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"a,{ONES}b,{ONES}Total:," + table([[2] * 16]), ["t.csv:3", "sum up"]),
        ("a,1,1,1" + "," * 13 + f"\nb,{ONES}", ["t.csv:1", "16 or 32"]),
        ("1" + "," * 15 + f"1\n{ONES}", ["t.csv:1", "column 2"]),
        ("tile," + header([[0] * 15], "d{}") + ONES, ["t.csv:2", "15 values"]),
        (",".join(f"d{name}" for name in AS_TEXT) + f"\n{ONES}", ["out of order"]),
        ("tile," + ",".join(AS_TEXT) + f"\na,{ONES}", ["out of order"]),
        (",".join(f"{i}{feed}" for i in range(16) for feed in "xy") + "\n" + table(AMPLITUDES), ["out of order"]),
        (",".join(f"{feed}{i}" for feed in "YX" for i in range(16)) + "\n" + table(AMPLITUDES), ["X come before Y"]),
        (ONES.replace("1", "\u201c1\u201d"), ["curly quotes"]),
        (f"notes,tile,{Y},{X}\na,b," + table(AMPLITUDES[:1]), ["X come before Y"]),
        ("notes,tile,d" + ",d".join(AS_TEXT) + f"\na,b,{ONES}", ["t.csv:2", "18 values", "d0 to d15"]),
        (f"{X},notes,{Y}\n" + table([[1] * 33]), ["t.csv:2", "33 values"]),
        (f"{X},x16\n" + table([[1] * 17]), ["t.csv:2", "17 values"]),
        (f"{X},notes\n" + table([[1] * 18]), ["t.csv:2", "18 fields"]),
        (f"{X},notes,tile\n" + table([[1] * 16], end=",old, bent,T1\n"), ["t.csv:2", "19 fields"]),
        (f"notes,{X},tile\n".replace(",", " ") + table([[1] * 17], " "), ["t.csv:2", "17 fields"]),
        (f"{X},tile\n" + table([[1] * 16], end=",Total\n"), ["t.csv:2", "sum up"]),
        (f"{X},tile\n", ["no row of 16"]),
        (table([range(16), [1] * 16], end=",new\n"), ["t.csv:1", "17 values"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_rows_and_columns_that_would_be_misread_are_refused(sigsweep, text, words):
    sigsweep.refused({"beam": {**MODEL, "directions": {"sobol": 1}, "amplitudes": saved(sigsweep, text)}}, *words)


@pytest.mark.parametrize(
    ("heading", "names", "others", "orders_differ"),
    [
        ("tile", ["T1", "T2", "T3"], ["t1", "t2", "t3"], False),
        ("tile", ["T1", "T2", "T3"], ["t2", "t1", "t3"], True),
        ("tile", [0, 1, 2], [2, 1, 0], True),
        ("", [0, 1, 2], [2, 1, 0], False),  # This is the index of a data frame that was sorted.
        ("", ["a", "b", "c"], ["c", "b", "a"], True),
    ],
)
def test_two_tables_must_name_their_tiles_in_one_order(sigsweep, heading, names, others, orders_differ):
    def named(rows, labels, file):
        lines = [f"{label},{line}" for label, line in zip(labels, table(rows).splitlines(True), strict=True)]
        return saved(sigsweep, f"{heading},{header(rows)}" + "".join(lines), file)

    job = {**MODEL, "directions": {"sobol": 5}}
    files = {"delays": named(DELAYS, names, "d.csv"), "amplitudes": named(AMPLITUDES, others, "a.csv")}
    if orders_differ:
        sigsweep.refused({"beam": {**job, **files}}, "d.csv", "a.csv", "different orders")
    else:
        assert_same_tiles(sigsweep.beam(**job, **files), sigsweep.beam(**job, delays=DELAYS, amplitudes=AMPLITUDES))


@pytest.mark.parametrize(
    "text",
    [
        "name,az_deg,za_deg\n3C48,10,20\n#3C273,30,40\n#HydraA,50,60\n",
        "name,az_deg,za_deg\n#3C273,30,40\n#LMC?,1,2\n3C48,10,20\n",
        "# az_deg za_deg\n#30 40\n10,20\n  #2 more to come\n",
        'name,az_deg,za_deg\n# a remark\n#1,10,20\n#Hydra "A,50,60\n',
    ],
)
def test_directions_that_start_with_a_hash_are_comments_unless_all_do(sigsweep, text):
    out = sigsweep.beam(**MODEL, directions={"file": saved(sigsweep, text)})
    assert_close(np.degrees([out["az_rad"], out["za_rad"]]), [[10], [20]], relative=1e-15)


@pytest.mark.parametrize(
    "text",
    [
        table(DELAYS, label="#{}"),
        "#" + table(DELAYS[:1]) + table(DELAYS) + "#" + table(DELAYS[1:2]),
        "tile," + header(DELAYS) + table(DELAYS[1:], label="#1{}") + table(DELAYS, label="2{}"),
        "tile," + header(DELAYS) + "# a remark\n" + table(DELAYS, label="2{}"),
    ],
)
def test_tiles_that_start_with_a_hash_are_comments_unless_all_do(sigsweep, text):
    job = {**MODEL, "directions": {"sobol": 9}}
    assert_same_tiles(sigsweep.beam(**job, delays=saved(sigsweep, text)), sigsweep.beam(**job, delays=DELAYS))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        pytest.param(table([[0] * 16] * 100, label="#{}") + table(DELAYS, label="T{}"), "first 100 rows", id="late"),
        (table(DELAYS, label="#{}") + "#N/A," * 17, "t.csv:4"),
        (table([[0] * 16, [33] * 16], label="#{}"), "t.csv:2"),
    ],
)
def test_faults_among_tiles_that_start_with_a_hash_are_refused(sigsweep, text, words):
    sigsweep.refused({"beam": {**MODEL, "directions": {"sobol": 9}, "delays": saved(sigsweep, text)}}, words)
