"""Files as people save them give the same result as a clean one, or a message with the cause."""

import csv

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from pytest import approx
from scipy.special import expit

from helpers.checking import CLEAN, assert_clean, assert_clean_rows
from helpers.scores import PLAIN, SCORES, T, Y, text, workbook


def comma(number):
    return str(number).replace(".", ",")


STRAY_QUOTES = {20: '"Great film', 420: 'loved it"'}
FORMS = {
    "tabs": text("Score\tLabel", lambda t, y, k: f"{t}\t{y}"),
    "semicolons, decimal commas": text("Wert;Klasse", lambda t, y, k: f"{comma(t)};{y}"),
    "quoted decimal commas": text('"score","label"', lambda t, y, k: f'"{comma(t)}","{y}"'),
    "decimal commas, spaces, words": text("", lambda t, y, k: f"{comma(t)} {['no', 'yes'][y]}"),
    "pipes": text("score | label", lambda t, y, k: f"{t} | {y}"),
    "aligned": text("     score  label", lambda t, y, k: f"{t:14.10f}  {y:3} "),
    "savetxt": text("# score label", lambda t, y, k: f"{t:.18e} {y:.18e}"),
    "R": text('"f" "y"', lambda t, y, k: f'"{k + 1}" {t} {["FALSE", "TRUE"][y]}'),
    "no header, label first": text("", lambda t, y, k: f"{2 * y - 1:+},{t}"),
    "pandas, unnamed": text(",0,1", lambda t, y, k: f"{k},{t},{y}.0"),
    "pandas, no index": text("0,1", lambda t, y, k: f"{t},{y}"),
    "shuffled index": text(",f,truth", lambda t, y, k: f"{k * 7 % 600},{t},{bool(y)}"),
    "extra columns": text(
        "id,age,note,sex,margin,y_true,y_pred",
        lambda t, y, k: f'{k},{k % 50},"a, b;\nc",{k % 2},{t},{y},{int(t > 0)}',
    ),
    "pandas, one unnamed": text("0,Survived", lambda t, y, k: f"{t},{y}"),
    "predict_proba": text("0,1,y", lambda t, y, k: f"{expit(-t)},{expit(t)},{y}"),
    "predict_proba, indexed": text(",0,1,fraud", lambda t, y, k: f"{k},{expit(-t)},{expit(t)},{y}"),
    "tidymodels": text(".pred_Yes,.pred_No,y", lambda t, y, k: f"{expit(t)},{expit(-t)},{y}"),
    "stray quotes": text(
        "review\tscore\tlabel", lambda t, y, k: f"{STRAY_QUOTES.get(k, 'fine')}\t{t}\t{y}"
    ),
    "a quoted word": text("review,score,label", lambda t, y, k: f'"Great" film,{t},{y}'),
    **{
        side: text("side,score,label", lambda t, y, k, side=side: f"{side},{t},{y}")
        for side in ("12 Main Street", "01 Jan 2020", "36 months", "1;2;3")
    },
    "dates, no header": text("", lambda t, y, k: f"01 Jan 2020,{t},{y}"),
    **{
        f"{gap}, no header": text("", lambda t, y, k, gap=gap: f"{t}{gap}{y}")
        for gap in (", ", " | ", " ; ", "\t")
    },
    "inches": text("size,score,label", lambda t, y, k: f'5" disk,{t},{y}'),
    "title": "Model 3, run 7\nexported today\n\n" + PLAIN,
    "title, no header": "My scores\n" + PLAIN.partition("\n")[2],
    "blank rows": PLAIN.replace("\n", "\n\n", 9).replace("\n", "\n,\n \n", 1) + "\n\n",
    "trailing separators": PLAIN.replace("\n", ",\n"),
    "sep line": "sep=;\n" + PLAIN.replace(",", ";"),
    "unicode minus": PLAIN.replace("-", "−"),
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "sorted": "score,label,other\n"
    + "".join(f"{t},{y:.0f},{t:.0f}\n" for y, t in sorted(zip(Y, T, strict=True))),
}


@pytest.mark.parametrize("form", FORMS)
def test_everyday_forms(read, form):
    assert_clean_rows(read(FORMS[form]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(check, encoding):
    found = check(PLAIN.replace("score", "Güte").encode(encoding))
    assert_clean(found)
    assert found["columns"] == {"score": "Güte", "label": "label", "positive": "1"}


def test_percent_signs_and_grouped_digits(check):
    assert check(text("p,y", lambda t, y, k: f"{100 * expit(t):.10f}%,{y}"))["slope"] == approx(
        CLEAN.slope
    )
    grouped = text("score;y", lambda t, y, k: f"{t * 1e4:,.6f};{y}")
    for content in (grouped, grouped.translate(str.maketrans(",.", ".,"))):
        assert check(content)["slope"] == approx(CLEAN.slope / 1e4)


def test_three_decimals_before_a_comma_are_no_thousands(check):
    found = check(text("", lambda t, y, k: f"{3 * t:.3f}, {y}"))
    assert found["slope"] == approx(CLEAN.slope / 3, rel=1e-3)


@pytest.mark.parametrize("sides", ["12 Main Street,7 Oak Road,40 High Street", "1;2;3,4;5;6,7;8;9"])
def test_three_typed_rows(check, sides):
    found = check("side,score,label\n{},0.25,1\n{},-1.3,0\n{},0.9,1".format(*sides.split(",")))
    assert found["rows"] == 3
    assert found["columns"] == {"score": "score", "label": "label", "positive": "1"}


def test_parquet(read, tmp_path):
    columns = {"tags": [[1]] * 601, "score": [*T, np.nan], "label": np.append(Y == 1, True)}
    pl.DataFrame(columns).write_parquet(tmp_path / "a[1].parquet")
    assert_clean_rows(read(None, name="a[1].parquet"), skipped=1)


def test_a_workbook_keeps_every_digit_and_names_a_late_bad_cell(check, tmp_path):
    def save(last):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
            book.add_worksheet("Notes").write(0, 0, "See the next sheet")
            sheet = book.add_worksheet("Data")
            sheet.write(1, 1, "Held-out scores")
            for k, row in enumerate([("Score", "Label"), *zip(T * 1e-8, Y, strict=True), last]):
                sheet.write_row(3 + k, 1, row)
        return check(None, name="a.xlsx")

    assert save(())["slope"] == approx(CLEAN.slope * 1e8, rel=1e-9)
    assert "Row 605, column 'Score': 'oops'" in save(("oops", 1))


def test_choosing_a_sheet(check, read, tmp_path):
    summary = [("metric", "value"), ("auc", 0.84), ("rows", 600), ("loss", 0.5)]
    rows = [("score", "label", "code"), *((t, y, "007.10") for t, y in zip(T, Y, strict=True))]
    workbook(tmp_path / "a.xlsx", Summary=summary, Test=rows)
    assert_clean(check(None, "--apply", tmp_path / "out.parquet", name="a.xlsx"))
    assert set(pl.read_parquet(tmp_path / "out.parquet")["code"]) == {"007.10"}
    workbook(tmp_path / "a.xlsx", Train=rows[:99], Test=rows, Notes=[("none",)])
    assert "'Train' and 'Test' each hold a table" in check(None, name="a.xlsx")
    assert_clean_rows(read(None, "--sheet", "test", name="a.xlsx"))
    assert "No column of numbers" in check(None, "--sheet", "Notes", name="a.xlsx")
    assert "Did you mean 'Test'" in check(None, "--sheet", "Tests", name="a.xlsx")


@pytest.mark.parametrize(
    ("header", "row", "question"),
    [
        ("z_pos,z_neg,y", lambda t, y, k: f"{t},{k % 7 - 2.5},{y}", "z_pos-z_neg"),
        ("p_cat,p_dog,y", lambda t, y, k: f"{expit(t):.2f},{expit(-t):.2f},{y}", "--classes 1,0"),
        (
            "y_true,y_pred,age",
            lambda t, y, k: f"{y},{int(t > 0)},{k * 7 % 50}",
            "'y_pred' and 'age'",
        ),
        (
            "p,outcome_30d,treated",
            lambda t, y, k: f"{t},{'dead' if k > 400 else 'alive'},{y}",
            "Use --label outcome_30d, or --label treated.",
        ),
    ],
    ids=["logits", "probabilities", "classes", "sorted"],
)
def test_an_unclear_column_is_asked_for(check, header, row, question):
    assert question in check(text(header, row))


def test_a_refused_output_leaves_the_other_unwritten(check, tmp_path):
    out = tmp_path / "out.csv"
    assert "same file" in check(PLAIN, "--apply", out, "--figure", out)
    assert "Cannot tell the format" in check(PLAIN, "--apply", out, "--figure", tmp_path / "a.xyz")
    reversed_labels = text("score,label", lambda t, y, k: f"{t},{1 - y}")
    assert "reversed? To apply a map" in check(reversed_labels, "--apply", out)
    assert not out.exists()


def test_missing_values_are_counted(check):
    found = check(PLAIN + "NA,1\n,0\n0.5,\n0.5,NaN\nNone,1\n0.25,null\n")
    assert_clean(found, skipped=6)
    assert "Skipped 6 rows" in found["notes"][0]
    assert "'none' is a third label" in check(PLAIN + "0.5,None\n")
    assert "Row 602 has too few cells" in check(PLAIN + "0.25\n")


def test_asking_and_answering(check, read):
    pair = text(
        "logit_0,logit_1,kind",
        lambda t, y, k: f"{k % 7 - t / 2},{k % 7 + t / 2},{['ham', 'Spam'][y]}",
    )
    assert "logit_1-logit_0" in check(pair)
    assert "'ham' and 'spam'" in check(pair, "--score", "logit_1-logit_0")
    assert_clean_rows(read(pair, "--score", "2 - 1", "--label", "KIND", "--positive", "spam"))
    assert "Did you mean 'kind'" in check(pair, "--label", "knd")
    assert "could be any of 'a' and 'b'" in check(
        text("score,a,b", lambda t, y, k: f"{t},{y},{k % 2}")
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PLAIN + "0.5x,1\n", "Row 602, column 'score': '0.5x' is not a number"),
        (PLAIN.replace("label\n", "label\nabc,1\n"), "Row 2, column 'score': 'abc'"),
        ("abc,1\n" + PLAIN.partition("\n")[2], "Row 1, column 'column 1': 'abc'"),
        (
            PLAIN.replace("label\n", "label\n\n0.5,2\n"),
            "Row 3, column 'label': '2' is a third label",
        ),
        (PLAIN + "1e200,1\n", "Row 602, column 'score': a score is beyond"),
        (PLAIN + "0,5,1\n", "Row 602 has more cells"),
        (PLAIN + '"0.5,1\n0.2\n', "Row 603 has too few cells"),
        (PLAIN.replace(",", ";") + "0,5;1\n", "Row 602, column 'score': '0,5'"),
        (FORMS["semicolons, decimal commas"] + "1.234;1\n", "Row 602"),
        (text("score,label", lambda t, y, k: f"{comma(t)},{y}"), "decimal commas"),
        (text("score;label", lambda t, y, k: f"{k + 1},{100 + k};{y}"), "decimals or thousands"),
        (
            text(
                "score;label;sample_weight",
                lambda t, y, k: f"{comma(t)};{y};{'1.250' if k else 950}",
            ),
            "The point in '1.250' could mark decimals or thousands",
        ),
        (text("score", lambda t, y, k: f"{t}"), "only one column"),
        ("score,label\n", "No column of numbers"),
        ("", "empty"),
        (bytes(range(256)) * 9, "not"),
        (None, "No such file"),
    ],
    ids=lambda value: str(value)[-20:].encode("ascii", "replace").hex()[:12],
)
def test_refusals(check, content, cause):
    assert cause in check(content)


@pytest.mark.parametrize("name", ["a.parquet", "a.xlsx"])
def test_damaged_binary_files(check, name):
    assert "damaged" in check(PLAIN, name=name)


def test_a_file_past_the_limit_is_refused_unread(check, tmp_path):
    with (tmp_path / "scores.csv").open("wb") as stream:
        stream.truncate(2 * 10**9)
    assert "limit is 1,000 MB" in check(None)


def test_rows_keep_their_numbers_across_pieces(check):
    body = PLAIN.partition("\n")[2] * 1400
    assert check(f"score,label\n{body}")["rows"] == 840_000
    assert "Row 840002," in check(f"score,label\n{body}x,1\n")


def test_apply_adds_a_column_and_keeps_text_inert(check, tmp_path):
    content = text("name;score;label", lambda t, y, k: f"=cmd({k});{comma(t)};{y}") + "\nlast;;1\n"
    check(content, "--apply", tmp_path / "out.csv", "--map", "exponential")
    with (tmp_path / "out.csv").open(newline="") as stream:
        header, *rows, last = csv.reader(stream, delimiter=";")
    assert (header, last) == (["name", "score", "label", "probability"], ["last", "", "1", ""])
    assert rows[0][:3] == ["'=cmd(0)", comma(T[0]), f"{Y[0]:.0f}"]
    assert [float(row[3].replace(",", ".")) for row in rows] == approx(expit(2 * T), rel=1e-14)
    check(None, "--apply", tmp_path / "out.parquet", "--map", "logistic")
    assert pl.read_parquet(tmp_path / "out.parquet")["probability"][:600].to_list() == approx(
        expit(T)
    )


@pytest.mark.parametrize("flag", ["--apply", "--figure"])
def test_the_input_is_never_overwritten(check, tmp_path, flag):
    (tmp_path / "alias.csv").symlink_to(tmp_path / "scores.csv")
    assert "never overwritten" in check(PLAIN, flag, tmp_path / "alias.csv")
    assert (tmp_path / "scores.csv").read_text() == PLAIN


def test_the_figure_keeps_a_file_name_as_text(run, tmp_path):
    source = tmp_path / "$x^2$ & co.csv"
    source.write_bytes((SCORES / "xgb_spw9.csv").read_bytes())
    run("check", source, "--figure", tmp_path / "a.svg")
    assert "Scores of $x^2$ &amp; co.csv" in (tmp_path / "a.svg").read_text(encoding="utf-8")
