"""Text tables, as people and devices save them."""

import csv
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from command import (
    BAD_DATA,
    BAD_USE,
    decoded,
    left_out,
    mixture,
    refusal,
    run,
    separate,
    sources_of,
    used,
    worst_match,
    write_table,
)

# Longer than the rows that are parsed with extra care, so that the fast path is tested too.
X = np.round(mixture(400)[0] * [1, 1, 1000], 3)
NAMES = ["Fp1", "left ear", "Tempé"]
ROWS = "".join(",".join(f"{value:.3f}" for value in row) + "\n" for row in X)
HEADER = ",".join(NAMES) + "\n"
CLEAN = HEADER + ROWS


def save(text: str, path: str = "x.csv") -> str:
    Path(path).write_bytes(text.encode())
    return path


def numbers(change: Callable[[float], str], separator: str = ",") -> str:
    return (HEADER.replace(",", separator)) + "".join(
        separator.join(map(change, row)) + "\n" for row in X
    )


def with_line(number: int, line: str, text: str = CLEAN) -> str:
    lines = text.splitlines()
    lines[number - 1] = line
    return "\n".join(lines) + "\n"


SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
SPACED_HEADER = 'Fp1 "left ear" Tempé\n'
NAMED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": SEMICOLONS,
    "tabs and decimal commas": SEMICOLONS.replace(";", "\t"),
    "quoted decimal commas": numbers(lambda value: f'"{value}"'.replace(".", ",")),
    "tabs": CLEAN.replace(",", "\t"),
    "runs of spaces": SPACED_HEADER + "  " + ROWS.replace(",", "   ").replace("\n", " \n "),
    "spaces and decimal commas": SPACED_HEADER + ROWS.replace(",", " ").replace(".", ","),
    "padding": CLEAN.replace(",", " , "),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "byte-order mark": "\ufeff" + CLEAN,
    "all quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "single quotes": re.sub(r"[^,\n]+", r"'\g<0>'", HEADER) + ROWS,
    "blank rows": CLEAN.replace("\n", "\n\n", 300).replace("\n", "\n  \n", 3) + ",,\n,,\n",
    "separators at the ends": CLEAN.replace("\n", ",\n"),
    "titles": 'Session 12, 3.5" disk\n\nRate,250,\nGain,24\n' + CLEAN,
    "comments": "# by hand\n% 1,2,3\n" + CLEAN.replace("\n", "\n# 4,5,6\n", 2),
    "names in a comment": "# " + CLEAN,
    "names and units in comments": "# Take 2\n#" + HEADER + "#uV,uV,°C\n" + ROWS,
    "units": HEADER + "uV,uV,°C\n" + ROWS,
    "dashes for units": HEADER + "-,-,-\n" + ROWS,
    "some units": HEADER + "-,-,°C\n" + ROWS,
    "groups above names": "EEG,EEG,skin\n" + CLEAN,
    "exponents": numbers(lambda value: f"{value:+.6E}"),
    "Fortran exponents": numbers(lambda value: f"{value:.6E}".replace("E", "D")),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "thousands": numbers(lambda value: f'"{value:,.3f}"'),
    "thousands points": numbers(
        lambda value: f"{value:_.3f}".replace(".", ",").replace("_", "."), ";"
    ),
}
UNNAMED = {"no header": ROWS, "title alone": "A title\n" + ROWS}


@pytest.mark.parametrize("kind", [*NAMED, *UNNAMED])
def test_every_dialect_gives_the_same_numbers_and_names(kind: str) -> None:
    path = save((NAMED | UNNAMED)[kind])
    assert used(separate(path)) == (NAMES if kind in NAMED else ["", "", ""])
    np.testing.assert_array_equal(decoded(path), X[:, 1:])


def test_tables_from_pandas_and_r() -> None:
    indexed = "".join(f"{k},{row}\n" for k, row in enumerate(ROWS.splitlines()))
    for text, names in [
        ("0,1,2\n" + ROWS, ["0", "1", "2"]),
        (",0,1,2\n" + indexed, ["0", "1", "2"]),
        (HEADER + indexed, NAMES),
        ("#," + HEADER + indexed, NAMES),
    ]:
        report = separate(save(text))
        assert (used(report), report["samples"]) == (names, len(X))


def test_tables_whose_separator_is_not_the_commonest_mark() -> None:
    stamped = [f"2024 01 01 12 00 {t:06}\t{a:.1f}\t{b:.1f}" for t, (a, b, _) in enumerate(X)]
    assert used(separate(save("\n".join(["when\tleft ear\tCz", *stamped])))) == ["left ear", "Cz"]
    single = "".join(f"{value:.3f}\n".replace(".", ",") for value in X[:, 0])
    assert used(separate(save("Fp1\n" + single))) == ["Fp1"]
    np.savetxt("x.csv", np.abs(X[:, :2]) * 100, "%d", ",")
    assert used(separate("x.csv"), "column") == [1, 2]


def test_a_table_longer_than_the_read_buffer() -> None:
    x = mixture(30_000)[0]
    rows = [f'{a!r},{b!r},{c!r},"two\r\nlines, ""{a}"""' for a, b, c in x.tolist()]
    np.testing.assert_array_equal(decoded(save("\r\n".join(rows))), x[:, 1:])
    assert "line 60001:" in refusal(BAD_DATA, "separate", save("\r\n".join([*rows, "1,2"])))


def test_columns_that_are_no_signals_are_left_out_and_pass_through() -> None:
    rows = [
        [f"{1700000000123456789 + 4000000 * t}", f"{t % 256}", *map(str, x)]
        + ['a, "b"\nc' if t % 3 else "rest", f"{int(t % 100 == 7)}", "0.50"]
        for t, x in enumerate(X)
    ]
    with open("x.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["t", "n", *NAMES, "what", "m", "k"], *rows])
    report = separate("x.csv", "--model", "m.json")
    assert used(report) == NAMES
    reasons = left_out(report)
    assert [reasons[k] for k in (1, 2, 6, 8)] == ["a clock", "a counter", "text", "constant"]
    assert "markers" in reasons[7]
    printed = run("apply", "x.csv", "--model", "m.json", "--remove", 1, "-o", "y.csv").stdout
    assert b"used: columns 3-5" in printed and b"left out: column 1 (t): a clock" in printed
    with open("y.csv", newline="", encoding="utf-8") as file:
        cleaned = list(csv.reader(file))[1:]
    assert [row[:2] + row[5:] for row in cleaned] == [row[:2] + row[5:] for row in rows]
    assert np.linalg.matrix_rank(np.cov(np.array([row[2:5] for row in cleaned], float).T)) == 2
    assert "holds text" in refusal(BAD_USE, "separate", "x.csv", "--channels", "3-6")


def test_columns_are_judged_over_the_whole_table_on_any_number_of_threads() -> None:
    t = np.arange(40_000)
    late = np.where(t < 39_000, 0, np.sin(t))
    table = np.column_stack([2 * t % 256, t / 7, mixture(len(t), 2)[0], late])
    np.savetxt("x.csv", table, "%.6g", ",")
    report = separate("x.csv", "--threads", 1)
    assert used(report, "column") == [3, 4] and "seldom" in left_out(report)[5]
    assert (left_out(report)[1], left_out(report)[2]) == ("a counter", "a clock")
    assert separate("x.csv", "--threads", 3) == report


def test_a_cleaned_table_keeps_its_titles_units_and_dialect() -> None:
    head = "% Sample rate = 250 Hz\nFp1;left ear;Tempé\nuV;uV;°C\n"
    report = separate(save(head + SEMICOLONS.partition("\n")[2]), "--model", "m.json")
    assert (used(report, "unit"), report["inputs"][0]["rate"]) == (["uV", "uV", "°C"], 250)
    run("apply", "x.csv", "--model", "m.json", "--remove", 3, "-o", "y.csv")
    text = Path("y.csv").read_text(encoding="utf-8")
    assert text.startswith(head) and "." not in text
    assert separate("y.csv")["rank"] == 2


@pytest.mark.parametrize("gap", ["", "-", "NaN", "NA", "#N/A"])
def test_rows_with_missing_values_are_counted_and_keep_their_place(gap: str) -> None:
    text = with_line(2, f"{gap},1.5,2.5", with_line(301, f"1.5,{gap},2.5"))
    text = with_line(351, ",".join([gap] * 3), text)
    gaps = [0, 299, 349]
    assert separate(save(text), "--model", "m.json", "-o", "s.csv")["missing"] == 3
    sources = np.loadtxt("s.csv", delimiter=",", skiprows=1)
    assert np.isnan(sources[gaps]).all()
    without = sources_of(write_table("deleted.csv", np.delete(X, gaps, axis=0)))
    np.testing.assert_allclose(np.delete(sources, gaps, axis=0), without, atol=1e-6)
    run("apply", "x.csv", "--model", "m.json", "--remove", 1, "-o", "y.csv")
    assert next(csv.reader([Path("y.csv").read_text().splitlines()[300]])) == ["1.5", gap, "2.5"]


def test_a_bare_row_beside_a_clock_is_only_spacing() -> None:
    rows = [f"{t / 100},{row}" for t, row in enumerate(ROWS.splitlines())]
    assert len(sources_of(save("\n".join([*rows[:9], ",,,", *rows[9:]])))) == len(X)


@pytest.mark.parametrize("line", [2, 3, 300, 401])
@pytest.mark.parametrize(
    "row", ["1.5,2.5", "1.5,2.5,3.5,4.5", "1.5,oops,3.5", "1.5,inf,3.5", '1.5,"1,234",3.5']
)
def test_a_bad_row_is_an_error_that_gives_the_line(line: int, row: str) -> None:
    path = save(with_line(line, row))
    assert f"line {line}:" in refusal(BAD_DATA, "separate", path, "-o", "s.csv")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "empty"), (HEADER, "no rows of numbers"), ("1.5,2.5,3\n2,1,7.5\n", "transpose")],
)
def test_a_table_without_enough_samples(text: str, cause: str) -> None:
    assert cause in refusal(BAD_DATA, "separate", save(text))


def test_utf16_is_named_and_latin1_is_read() -> None:
    Path("x.csv").write_bytes(CLEAN.encode("utf-16"))
    assert "UTF-8" in refusal(BAD_DATA, "separate", "x.csv")
    Path("x.csv").write_bytes(CLEAN.encode("latin-1"))
    separate("x.csv", "--model", "m.json", "--plot", "p.svg")
    run("apply", "x.csv", "--model", "m.json", "--remove", 1, "-o", "y.csv")
    assert Path("y.csv").read_bytes().startswith(HEADER.encode("latin-1"))


@pytest.mark.parametrize("digits", ["%.1f", "%.4g", "%.3e"])
def test_the_digits_of_a_table_give_the_rounding_that_hides_its_rank(digits: str) -> None:
    x, sources = mixture(5000, 4)
    x = 30 * np.column_stack([x, np.zeros(len(x))])
    np.savetxt("x.txt", x - x.mean(axis=1, keepdims=True), fmt=digits)
    found = sources_of("x.txt")
    assert found.shape[1] == 4 and worst_match(found, sources) > 0.99


def test_channels_by_name_number_and_range() -> None:
    save(CLEAN)
    assert used(separate("x.csv", "--channels", "Tempé,fp1"), "column") == [1, 3]
    assert used(separate("x.csv", "--channels", "2-3"), "column") == [2, 3]
    assert "left ear" in refusal(BAD_USE, "separate", "x.csv", "--channels", "Oz")
    assert "1 to 3" in refusal(BAD_USE, "separate", "x.csv", "--channels", "0-2")
