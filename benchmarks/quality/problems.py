"""The suite's tables and their folds, read without evoframe so that no entrant is favoured."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import arff
import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold, train_test_split

FOLDS = 3
PROBEN_SEEDS = 5
MODERN_ROWS = 6_000  # the most that train
# file: whether its last column is a class
TABLES = {
    "diabetes.arff": True,
    "credit-g.arff": True,
    "vehicle.arff": True,
    "ionosphere.arff": True,
    "glass.arff": True,
    "car.arff": True,
    "segment.arff": True,
    "phoneme.csv": True,
    "hypothyroid.arff": True,
    "concrete.csv": False,
    "abalone.csv": False,
    "airfoil_self_noise.dat": False,
    "winequality-white.csv": False,
    "kin8nm.arff": False,
}
HEADERLESS = {"phoneme.csv", "abalone.csv"}
# From tables 3, 8 and 10 of Prechelt's report: the lowest test error in percent, and the pivot network's connections.
PROBEN = {
    "cancer1": (1.38, 100),
    "card1": (13.37, 1832),
    "diabetes1": (24.1, 370),
    "gene1": (13.64, 1115),
    "glass1": (32.7, 572),
    "heart1": (19.72, 1288),
    "heartc1": (19.73, 1112),
    "horse1": (26.65, 1793),
    "soybean1": (9.06, 4153),
    "thyroid1": (2.32, 794),
}


@dataclass(frozen=True)
class Trial:
    """One fit and one test of one problem."""

    problem: str
    number: int
    inputs: pd.DataFrame
    target: np.ndarray
    classify: bool
    train: np.ndarray
    test: np.ndarray
    repeat: int = 0  # the same rows again, with another seed

    @property
    def seed(self) -> int:
        return 100 * self.repeat + self.number

    def predictions(self, estimator: Any, inputs: Any) -> np.ndarray:
        """Of the kind that `error` takes."""
        return np.ravel(estimator.predict(inputs))

    def scores(self, predicted: np.ndarray) -> dict[str, float]:
        return {"error": self.error(predicted)}

    def error(self, predicted: np.ndarray) -> float:
        """The error rate, or the RMSE over the training target's standard deviation."""
        actual = self.target[self.test]
        if self.classify:
            return float(np.mean(predicted != actual))
        return float(np.sqrt(np.mean((predicted - actual) ** 2)) / self.target[self.train].std())


class ArenaTrial(Trial):
    """Scored as TabArena scores: by the RMSE, by 1 - AUC for two classes, and by the log loss for more."""

    def predictions(self, estimator: Any, inputs: Any) -> np.ndarray:
        return estimator.predict_proba(inputs) if self.classify else super().predictions(estimator, inputs)

    def error(self, predicted: np.ndarray) -> float:
        if not self.classify:
            return super().error(predicted)
        actual, shares = self.target[self.test], predicted.astype(float).clip(1e-7, 1)
        if predicted.shape[1] == 2:
            return float(1 - roc_auc_score(actual, predicted[:, 1]))
        return float(log_loss(actual, shares / shares.sum(1, keepdims=True), labels=range(shares.shape[1])))


def _read(path: Path) -> pd.DataFrame:
    if path.suffix == ".arff":
        content = arff.loads(path.read_text("utf-8"))
        frame = pd.DataFrame(content["data"], columns=[name for name, _ in content["attributes"]])
    else:
        header = None if path.name in HEADERLESS else 0
        frame = pd.read_csv(path, sep="\t" if path.suffix == ".dat" else ",", header=header)
    return frame.dropna(axis=1, how="all").rename(columns=str)


def _cross_validate(
    name: str, frame: pd.DataFrame, classify: bool, groups: np.ndarray | None = None
) -> Iterator[Trial]:
    inputs, target = frame.iloc[:, :-1], frame.iloc[:, -1].to_numpy(str if classify else float)
    kind = GroupKFold if groups is not None else StratifiedKFold if classify else KFold
    for number, rows in enumerate(kind(FOLDS, shuffle=True, random_state=0).split(inputs, target, groups)):
        yield Trial(name, number, inputs, target, classify, *rows)


def pool(folder: Path) -> Iterator[Trial]:
    for name, task, target in pd.read_csv(folder / "pool" / "index.csv")[["name", "task", "target"]].to_numpy():
        # Only an empty cell is missing: "None" and "NA" may be categories.
        frame = pd.read_csv(folder / "pool" / f"{name}.csv.gz", keep_default_na=False, na_values=[""])
        answers = frame.pop(target)
        frame = frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))
        yield from _cross_validate(name, frame.join(answers), task == "classification")


def modern(folder: Path, most_rows: int | None = MODERN_ROWS) -> Iterator[Trial]:
    """Each split tests on a third of the rows."""
    index = pd.read_csv(folder / "modern" / "index.csv", keep_default_na=False)
    for name, task, codes in index[["name", "task", "categorical"]].to_numpy():
        frame = pd.read_csv(folder / "modern" / f"{name}.csv.gz", keep_default_na=False, na_values=[""])
        if classify := task == "classification":
            frame = frame[frame.groupby("target")["target"].transform("size") >= FOLDS]
        answers = frame.pop("target")
        target = pd.factorize(answers, sort=True)[0] if classify else answers.to_numpy(float)
        categories = [column for column in frame if column in codes.split("|") or frame[column].dtype.kind not in "if"]
        frame = frame.astype(dict.fromkeys(categories, "category"))
        for number in range(FOLDS):
            strata = target if classify else None
            train, test = train_test_split(np.arange(len(frame)), test_size=1 / 3, random_state=number, stratify=strata)
            yield ArenaTrial(name, number, frame, target, classify, train[:most_rows], test)


def long(folder: Path) -> Iterator[Trial]:
    """The modern tables of over 25,000 rows, uncut."""
    return (trial for trial in modern(folder, None) if len(trial.inputs) > 25_000)


def tables(folder: Path) -> Iterator[Trial]:
    for file, classify in TABLES.items():
        yield from _cross_validate(Path(file).stem, _read(folder / "tables" / file), classify)


def duplicates(folder: Path) -> Iterator[Trial]:
    frame = _read(folder / "tables" / "winequality-white.csv")
    groups = frame.groupby(list(frame.columns)).ngroup().to_numpy()
    yield from _cross_validate("winequality-white, duplicates together", frame, False, groups)


def proben1(folder: Path) -> Iterator[Trial]:
    for name in PROBEN:
        lines = (folder / "proben1" / f"{name}.dt").read_text("utf-8").splitlines()
        header = {key: int(value) for key, value in (line.split("=") for line in lines[:7])}
        cells, width = np.loadtxt(lines[7:]), header["bool_in"] + header["real_in"]
        inputs = pd.DataFrame(cells[:, :width]).add_prefix("x")
        train, test = np.split(np.arange(len(cells)), [len(cells) - header["test_examples"]])
        for seed in range(PROBEN_SEEDS):
            yield Trial(name, seed, inputs, cells[:, width:].argmax(1).astype(str), True, train, test)


def bundled(_: Path | None = None) -> Iterator[Trial]:
    for name, classify in {"breast_cancer": True, "wine": True, "digits": True, "diabetes": False}.items():
        frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
        yield from _cross_validate(name, frame, classify)


SUITES = {
    "modern": modern,
    "long": long,
    "pool": pool,
    "tables": tables,
    "duplicates": duplicates,
    "proben1": proben1,
    "bundled": bundled,
}
