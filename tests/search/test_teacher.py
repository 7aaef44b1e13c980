import builtins
import weakref

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import evoframe
from evoframe import EvolvedClassifier, EvolvedRegressor, UsageError
from evoframe.api import Backprop, Job, RowFacts, Rows
from evoframe.contracts.cases import plain_plan, prepared_for
from evoframe.networks import Topology
from evoframe.search.effort import Effort
from evoframe.search.teacher import teach
from evoframe.search.teacher.gaussian_process import GaussianProcess
from evoframe.search.teacher.made_up_rows import make_up
from evoframe.search.teacher.mixture import mixed
from evoframe.training.context import ModelContext
from evoframe.training.resources import NoJournal, Resources
from evoframe_plugins.splitters import KFold
from tests.samples import QUICK, mixed_table, run_one, write_table
from tests.search.records import facts

TABLE = mixed_table(300)
X = TABLE[["x", "y", "noise", "colour"]]
SPY = """
import numpy as np
import evoframe
from evoframe.networks import Network

class Spy(evoframe.Model):
    name = "spy"
    log: str

    def fit(self, design, train, context):
        with open(self.log, "a") as file:
            print(*train.inputs[:, 0].astype(int), file=file)
        return Network.linear(np.zeros((1, train.inputs.shape[1])), [0.0], "linear")

@evoframe.hookimpl
def evoframe_models():
    return [Spy]
"""


def test_the_gaussian_process_finds_the_few_inputs_that_matter():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(500, 40)).astype(np.float32)
    targets = (np.sin(inputs[:, :1] * inputs[:, 1:2]) + inputs[:, 2:3] ** 2 / 2).astype(np.float32)
    columns, noisy = tuple(range(40)), targets + rng.normal(0, 0.1, targets.shape).astype(np.float32)
    facts = (), tuple(map(str, columns)), columns, (False,) * 40, RowFacts(200)
    rows = Rows("regression", inputs[:200], noisy[:200], np.ones(200, np.float32), *facts)
    with Resources(1, NoJournal()) as resources:
        context = ModelContext("seed", KFold(), resources, print)
        fitted = GaussianProcess().fit(rows, context.splits(rows, 5), context)
    assert np.mean((fitted.predict(inputs[200:]) - targets[200:]) ** 2) < 0.1 * targets.var()


def test_a_members_copies_of_the_rows_go_with_its_trainer_and_its_trainings_still_count():
    inputs = np.eye(4, dtype=np.float32)
    rows = Rows("regression", inputs, inputs[:, :1], np.ones(4), (), (), (), (), RowFacts(4))
    with Resources(1, NoJournal()) as resources:
        context = ModelContext("seed", KFold(), resources, print)
        trainer = context.trainer(rows)
        trainer.train([Job(Topology.layered([4, 1], "tanh", "linear"), Backprop(epochs=1), range(3))])
    trainer = weakref.ref(trainer)
    assert (trainer(), context.trainings) == (None, 3)


@pytest.fixture
def spied(tmp_path):
    """Run with a teacher that logs the numbers of the rows that it is fitted on, and return those."""

    def run(models, splitter, **options):
        (tmp_path / "spy.py").write_text(SPY)
        table = pd.DataFrame({"row": np.arange(60) + 0.5, "part": np.arange(60) // 6, "y": np.sin(np.arange(60))})
        teacher = {"use": "spy", "log": str(tmp_path / "log")}
        models = {label: {"use": "evolved", **QUICK, "teacher": teacher, **options, **m} for label, m in models.items()}
        data = write_table(tmp_path, "y", table)
        run_one(data, models, plugins=[tmp_path / "spy.py"], splitter=splitter, normalizer="none")
        return [set(map(int, line.split())) for line in (tmp_path / "log").read_text().splitlines()]

    return run


def test_models_share_a_teacher_that_sees_only_the_search_rows(spied):
    models = {"a": {}, "b": {"use": "random_search"}, "c": {"ensemble": 2}, "d": {"max_seconds": 1000}}
    fits = spied(models, {"use": "predefined", "column": "part", "test": 9})
    assert len(fits) == 5
    assert set.union(*fits) == set(range(54))


def test_a_teacher_keeps_groups_whole(spied):
    for rows in spied({"a": {}}, {"use": "grouped", "column": "part", "k": 2}):
        assert set(np.bincount(np.array([*rows]) // 6)) <= {0, 6}


def test_a_teacher_is_tested_on_the_future_and_then_learns_from_all_the_past(spied):
    fits = spied({"a": {}}, {"use": "time_series", "k": 1})
    assert all(rows == set(range(len(rows))) for rows in fits[:5])
    assert set.union(*fits[5:]) == set(range(30))


def test_under_a_fitness_of_real_rows_the_search_s_teacher_never_sees_them(spied):
    fits = spied({"a": {}}, {"use": "predefined", "column": "part", "test": 9}, fitness="validation_error")
    assert [len(set.union(*part)) for part in (fits[:5], fits[5:])] == [34, 54]


def test_made_up_rows_are_rows_that_the_table_could_have():
    rows = prepared_for("regression", plain_plan(), np.arange(90), np.random.default_rng(0)).rows(np.arange(90))
    real, made_up = (
        pd.DataFrame(inputs, columns=rows.names)
        for inputs in (rows.inputs, make_up(rows, 2000, np.random.default_rng(0)).inputs)
    )
    assert (made_up.filter(like="colour").sum(axis=1) == 1).all()
    assert made_up.loc[made_up["y is missing"] == 1, "y"].unique().tolist() == [0]
    assert made_up["x"].between(real["x"].min(), real["x"].max()).all()
    assert made_up["x"].nunique() > 1000


def teacher_error(X, y, **options):
    search = evoframe.Search(X, y, **QUICK | {"generations": 1, "made_up_rows": 200, "population": 1} | options).run()
    search.model()
    return search._context.facts["teacher_error"]


@pytest.mark.parametrize("teacher", [True, "linear"])
def test_many_levels_teach_what_they_hold_and_nothing_of_a_shuffled_target(teacher):
    rng = np.random.default_rng(0)
    codes = rng.integers(400, size=1200)
    table, y = pd.DataFrame({"code": pd.Categorical(codes)}), rng.normal(size=400)[codes] + rng.normal(0, 0.5, 1200)
    assert teacher_error(table, y, teacher=teacher) < 0.5
    assert teacher_error(table, rng.permutation(y), teacher=teacher) > 0.98


def test_the_trees_find_what_smooth_members_miss():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"amount": rng.integers(40, size=600), "colour": rng.choice(list("abcdef"), 600)})
    y = (table["amount"].isin([7, 18, 19, 31]) ^ table["colour"].isin(["b", "e"])) + rng.normal(0, 0.05, 600)
    assert teacher_error(table, y) < 0.15


def test_without_lightgbm_s_runtime_the_search_goes_on_and_says_so(monkeypatch):
    def importing(name, *others, usual=builtins.__import__, **keywords):
        if name == "lightgbm":
            raise OSError("libgomp.so.1: cannot open shared object file")
        return usual(name, *others, **keywords)

    monkeypatch.setattr(builtins, "__import__", importing)
    with pytest.warns(UserWarning, match="OpenMP runtime"):
        assert teacher_error(X, TABLE["amount"]) < 0.5


def test_a_weak_signal_in_a_rare_class_is_worth_its_connections():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(9000, 12))
    rare = rng.random(9000) < 1 / (1 + np.exp(3.4 - 0.3 * inputs.sum(1)))
    options = {"teacher": "linear", "hidden": 0, "population": 2, "normalizer": "z_score", "made_up_rows": 2000}
    model = EvolvedClassifier(options=options, random_state=0).fit(inputs[:3000], rare[:3000])
    best = roc_auc_score(rare[3000:], inputs[3000:].sum(1))
    assert roc_auc_score(rare[3000:], model.predict_proba(inputs[3000:])[:, 1]) > best - 0.04


def test_the_mixture_cancels_opposite_errors_and_drops_a_bad_member():
    targets, rng = np.zeros((1000, 1)), np.random.default_rng(0)
    rows = Rows("regression", targets, targets, np.ones(1000), (), (), (), (), RowFacts(1000))
    splits = [(np.arange(500), np.arange(500, 1000)), (np.arange(500, 1000), np.arange(500))]
    miss, other = rng.normal(size=(2, 2, 500, 1))
    shares, error = mixed([miss + 0.1, 0.1 - miss, 5 + other], rows, splits)
    assert shares == pytest.approx([0.5, 0.5, 0], abs=0.01)
    assert error == pytest.approx(0.01, rel=0.05)


@pytest.mark.parametrize(
    "preparation",
    [
        {"encoder": "binary", "normalizer": "quantile"},
        {"encoder": "frequency", "normalizer": "min_max"},
        {"encoder": "ordinal", "reducer": {"use": "pca", "variance": 1}},
        {"reducer": {"use": "select", "inputs": 5}},
    ],
    ids=str,
)
def test_it_works_with_any_preparation(search, preparation):
    assert search(**preparation, hidden=16)["test"]["accuracy"]["mean"] > 0.85


def lesson_from(workers, seconds=None):
    rows = prepared_for("regression", plain_plan(), np.arange(90), np.random.default_rng(0)).rows(np.arange(90))
    with Resources(workers, NoJournal()) as resources:
        context = ModelContext("seed", KFold(), resources, print)
        return teach(True, rows, 100, seconds, context).made_up_outputs.tolist(), context.teacher_trainings


def test_the_lesson_is_the_same_whether_its_members_overlap_or_not():
    assert lesson_from(1) == lesson_from(3) == lesson_from(3, seconds=1000)


def test_a_deadline_that_has_passed_leaves_the_first_member_alone():
    answers, trainings = lesson_from(3, seconds=1e-9)
    assert np.ptp(answers) > 1  # the trees have answered
    assert trainings == 0


def test_several_targets_are_all_learnt():
    targets = np.column_stack([TABLE["x"] * TABLE["y"], TABLE["x"].abs()])
    model = EvolvedRegressor(options=QUICK | {"hidden": 24}, random_state=0).fit(X[:200], targets[:200])
    assert (np.var(model.predict(X[200:]) - targets[200:], axis=0) < 0.2 * targets.var(0)).all()


@pytest.mark.parametrize("teacher", [True, "linear", KNeighborsClassifier(40)], ids=str)
def test_class_weights_move_the_decisions_as_far_as_they_should(teacher):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(1000, 1))
    sick = rng.random(1000) < 1 / (1 + np.exp(2 - 2 * rows[:, 0]))
    model = EvolvedClassifier(class_weight={True: np.exp(2)}, teacher=teacher, options=QUICK, random_state=0)
    assert model.fit(rows, sick).predict_proba([[0.0]])[0, 1] == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize("teacher", [ExtraTreesClassifier(25), SVC(), {"use": "random_forest", "trees": 10}], ids=str)
def test_users_bring_their_own_teacher_and_a_seed_settles_it(teacher):
    model = EvolvedClassifier(teacher=teacher, options=QUICK | {"hidden": 16}, random_state=0)
    first, again = (model.fit(X[:200], TABLE["ring"][:200]).predict_proba(X[200:]) for _ in range(2))
    assert np.mean(model.classes_[first.argmax(1)] == TABLE["ring"][200:]) > 0.85
    np.testing.assert_array_equal(first, again)


@pytest.mark.parametrize("classes", [(1, 2), (1.0, 2.0), ("p", "q"), (True, False)], ids=str)
def test_a_teacher_s_class_weights_go_by_the_user_s_labels(classes):
    y, teacher = np.where(X["x"] > 0, *classes), LogisticRegression(class_weight={classes[0]: 20})
    network = EvolvedClassifier(teacher=teacher, options=QUICK, random_state=0).fit(X[["noise"]], y)
    assert (network.predict(X[["noise"]]) == classes[0]).mean() > 0.95


def test_a_teacher_gets_the_target_in_its_own_units():
    counts = np.random.default_rng(0).poisson(np.exp(X["x"]))
    network = EvolvedRegressor(teacher=PoissonRegressor(alpha=0), options=QUICK, random_state=0).fit(X[["x"]], counts)
    assert network.score(X[["x"]], np.exp(X["x"])) > 0.9


def test_a_single_group_still_gets_its_teacher_and_a_notice(tmp_path):
    data = write_table(tmp_path, "amount", TABLE[["x", "y", "amount"]].assign(part=np.arange(300) % 2))
    found = run_one(data, {"evolved": QUICK}, splitter={"use": "grouped", "column": "part", "k": 2})["models"][
        "evolved"
    ]
    assert facts(found)["teacher_error"] < 0.5
    assert "same group" in found["notices"][0]


def test_the_teacher_is_the_ceiling():
    good, bad = (
        EvolvedRegressor(teacher=teacher, options=QUICK, random_state=0).fit(X, TABLE["x"]).score(X, TABLE["x"])
        for teacher in (LinearRegression(), DummyRegressor())
    )
    assert bad < 0.5 < 0.95 < good


def test_an_estimator_s_parameters_are_part_of_the_journal_s_key(tmp_path):
    def error(**parameters):
        models = {"evolved": {**QUICK, "teacher": KNeighborsClassifier(**parameters)}}
        experiment = {"data": write_table(tmp_path), "models": models, "splitter": "holdout", "final": False}
        results = evoframe.run({"experiments": {"one": experiment}}, out=tmp_path / "run").to_dict()
        return facts(results["experiments"]["one"]["models"]["evolved"])["teacher_error"]

    assert error(n_neighbors=1) != error(n_neighbors=15)


@pytest.mark.parametrize(
    ("teacher", "message"),
    [
        ("boosted_tres", 'Did you mean "boosted_trees"'),
        ("mean", 'the teacher "mean" is not for classification'),
        (LinearRegression(), "`teacher` must be a classifier"),
        (SVC, "an instance of an estimator"),
        (1, "the name of a model"),
        ("false", "true or false without quotes"),
        (SVC(C=-1), r"the teacher SVC\(C=-1\) could not be fitted"),
        (SVC(class_weight={"nobody": 2}), "the teacher's class weights"),
    ],
    ids=str,
)
def test_a_wrong_teacher_is_refused_by_name(teacher, message):
    with pytest.raises(UsageError, match=message):
        EvolvedClassifier(teacher=teacher).fit(X, TABLE["ring"])


@pytest.mark.parametrize(("count", "width"), [(1_000_000, 20), (50_000, 2_000), (300, 20_000)])
def test_a_lesson_is_bounded_on_long_and_wide_tables(count, width):
    inputs = np.broadcast_to(np.float32(0), (count, width))
    effort = Effort.suiting(Rows("regression", inputs, inputs[:, :1], inputs[:, 0], (), (), (), (), None), False)
    assert (min(count, effort.sample) + effort.made_up) * width < 50_000_000
