"""New rows are read as the training file was, and also as other programs save them."""

import gzip
import io
from pathlib import Path

import pandas as pd
import pytest

import evoframe
from evoframe.config.plan import Plan
from evoframe.pipeline.run import run_plan

# y = 10 a + 100 (b is the first word) - 50 (a is a gap), which a linear model learns exactly.
ROWS = [(a / 2, word) for a in (3, 9, 4, 1, 7, 12) for word in (0, 1)]


@pytest.fixture
def trained(command):
    """Train on a file. Return a function from a new file's content to its predictions, or to the error."""

    def train(content, **options):
        Path("train.csv").write_bytes(content.encode(options.get("encoding", "utf-8")))
        data = {"path": "train.csv", "target": "y", "task": "regression", **options}
        models = {"linear": {"ridge": 1e-6, "normalizer": "z_score"}}
        plan = Plan({"experiments": {"e": {"data": data, "splitter": "holdout", "models": models}}})
        run_plan(plan, Path("run"), workers=1, is_temporary=True)

        def predict(new, *flags, encoding="utf-8", name="new.csv"):
            content = new.encode(encoding)
            Path(name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
            done = command("predict", "run/models/e/linear.json", name, *flags)
            return done.err if done.status else pd.read_csv(io.StringIO(done.out))["prediction"].round(1).tolist()

        return predict

    return train


def table(header="a,b,y\n", form="{a},{b},{y}\n", words=("p", "q")):
    return header + "".join(form.format(a=a, b=words[word], y=10 * a + 100 * (word == 0)) for a, word in ROWS)


def test_a_decimal_comma_settles_a_doubtful_number(trained):
    predict = trained(table().replace(",", ";").replace(".", ","))
    assert predict("a;b\n1,250;p\n") == [112.5]
    assert predict("b,a\np,1.250\n") == [112.5]
    assert predict("a;b\n1.5;p\n") == [115]
    assert predict("a;b\n1,250;q\n", "--decimal", ".") == [12500]


def test_a_legacy_encoding_holds_unless_the_file_is_unicode(trained):
    predict = trained(table(words=("да", "нет")), encoding="cp1251")
    for encoding in ("cp1251", "utf-8", "utf-8-sig", "utf-16"):
        assert predict("a,b\n1,да\n1,нет\n", encoding=encoding) == [110, 10]
        assert predict("a,b\n1,да\n1,нет\n", encoding=encoding, name="new.csv.gz") == [110, 10]


def test_gaps_and_letter_case_mean_the_same(trained):
    predict = trained(table() + "-999,Q,-50\n", missing=[-999], letter_case="merge")
    assert predict("a,b\n-999,q\n,q\n1,P\n") == [-50, -50, 110]
    frame = pd.DataFrame({"a": [-999, 1], "b": ["q", "P"]})
    assert evoframe.load("run/models/e/linear.json").predict(frame)["prediction"].round(1).tolist() == [-50, 110]


def test_a_code_that_looks_like_a_gap_stays_a_code(trained):
    assert trained(table(words=("NA", "EU")))("a,b\n1,NA\n") == [110]


@pytest.mark.parametrize(("form", "doubtful"), [("{:02}/01/2024", "03/01/2024"), ("01/{:02}/2024", "01/03/2024")])
def test_the_guessed_order_of_dates_holds(form, doubtful, trained):
    predict = trained("day,y\n" + "".join(f"{form.format(day)},{day}\n" for day in (2, 30, 5, 5, 17, 9, 21, 4)))
    assert predict(f"day\n{doubtful}\n") == predict("day\n2024-01-03\n") == [3]


def test_without_a_header_the_target_may_be_left_out(trained):
    predict = trained(table("", "{y},{a},{b}\n"), target=1)
    assert predict("0,1,p\n") == predict("1,p\n") == predict("?,1,p\n") == [110]
    assert 'in order: "column 1", "column 2", "column 3"' in predict("1,p,2,3\n")


def test_given_names_yield_to_a_header(trained):
    predict = trained(table(""), names=["a", "b", "y"])
    assert predict("1,p\n") == predict("b,a\np,1\n") == predict("y,b,a\n0,p,1\n") == [110]
    assert 'lacks 1 column: "b"' in predict("a\n1\n")


def test_names_can_be_given_for_new_rows_alone(trained):
    assert trained(table())("p,1\nq,2\n", "--names", "b", "--names", "a") == [110, 20]


def test_titles_may_be_there_or_not(trained):
    predict = trained(table("1,2,3\n4,5,6\na,b,y\n"), skip_lines=2)
    assert predict("1,2,3\n4,5,6\na,b,y\n1,p,0\n") == predict("a,b\n1,p\n") == [110]


def test_a_rerun_saves_changed_options_even_if_the_rows_are_the_same(trained):
    trained(table())
    assert trained(table(), missing=["lost"])("a,b\nlost,q\n") != trained(table())("a,b\nlost,q\n")


def test_bad_rows_are_skipped_if_they_were_in_training(trained):
    predict = trained(table().replace(",", ";").replace(".", ",") + "1;p\n", bad_rows="skip")
    assert predict("a;b\n1.5;p\nlow;p\n2;q\n") == [115, 20]
    assert '"low" is not a number' in predict("a;b\n1,5;p\nlow;p\n", "--bad-rows", "stop")


def test_a_wrong_value_is_named_also_where_columns_count_by_their_order(trained):
    assert '"low" is not a number' in trained(table(""), names=["a", "b", "y"])("1,p\n2,q\nlow,p\n")
