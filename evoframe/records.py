"""The contents of `results.json`."""

import json
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator

FORMAT = 1
Period = tuple[str, str]  # its first moment and its last


def plain(value: Any) -> Any:
    """As it would come back from JSON, so that a fresh result equals a replayed one. NaN and infinity become None."""

    def listed(item: Any) -> Any:
        if isinstance(item, np.ndarray | np.generic):
            return item.tolist()
        raise TypeError(f"a {type(item).__name__} is not plain data")

    return json.loads(json.dumps(value, default=listed), parse_constant=lambda _: None)


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True, protected_namespaces=())

    def __setstate__(self, state: dict[Any, Any]) -> None:
        """Pickled `Results` lack the fields that were added after they were written. Those get their defaults."""
        super().__setstate__(state | {"__dict__": vars(self.model_construct(**state["__dict__"]))})


class Summary(Record):
    """One number on every fold. An undefined one is None, and is left out of the mean."""

    mean: float | None
    sd: float | None
    folds: list[float | None]


class Generation(Record):
    number: int  # from 1
    of: int
    best_cost: float | None  # the best so far; None while every training has diverged
    mean_cost: float | None  # of this generation's genomes, without those that diverged
    connections: int  # of the best
    trainings: int  # so far
    min_cost: float | None = None  # of this generation's genomes
    diversity: float | None = None  # the share of their connections that two of them do not have in common
    figures: dict[str, float | None] = {}  # the strategy's own


class CandidateRecord(NamedTuple):
    """One of the networks that a search has trained."""

    id: int
    parents: tuple[int, ...]
    operators: tuple[str, ...]
    generation: int
    error: float | None  # None if it diverged
    cost: float | None
    connections: int
    depth: int
    over_cap: bool
    winner: bool = False
    kept: bool = False  # by the strategy


class CurveRecord(Record):
    """Errors after each epoch: squared, in a single target's own units; for a map, the quantization error."""

    training: tuple[float | None, ...]
    validation: tuple[float | None, ...] | None
    kept: int


class FrontPoint(Record):
    connections: int
    fitted_numbers: int | None = None
    bytes: int | None = None
    error: float  # what the search expects on new rows
    test: dict[str, float | None] = {}
    file: str | None = None


class SearchRecord(Record):
    """One design, which serves the folds listed. The final model's has none."""

    folds: list[int] = []  # from 1
    trainings: int = 0
    teacher_trainings: int = 0
    candidates: int = 0  # on record
    history: list[Generation] = []
    facts: dict[str, Any] = {}


class FitRecord(Record):
    connections: int | None = None
    fitted_numbers: int | None = None  # those, and all that its preparation needs
    bytes: int | None = None  # of flash, under `max_bytes`
    trainings: int = 0
    teacher_trainings: int = 0
    curve: CurveRecord | None = None
    front: list[FrontPoint] = []
    threshold: float | None = None  # the positive class is predicted from this probability up, if one was asked for
    facts: dict[str, Any] = {}


class Effect(Record):
    """What a column adds to the prediction on the link's scale, against its typical value."""

    column: str
    kind: str
    unit: str
    values: list[float]  # rising, in a column of numbers or dates
    levels: list[str]  # the commonest, in one of categories
    more_levels: int
    effects: list[list[float]]  # [output][value or level]
    spread: list[tuple[float, float]]  # a value, or a level's place, and the share of the rows around it
    is_logarithmic: bool  # the spacing of `spread`
    gap: list[float] | None  # [output] the effect of a gap, if there were any
    gap_share: float


class Interaction(Record):
    """One column's effect, while another is held at each of a few cases."""

    column: str  # the one that is held
    kind: str
    cases: list[str | float | None]
    effects: list[Effect]  # [case]
    output: str
    share: float  # of the predictions' variance


class Effects(Record):
    outputs: list[str]  # targets or classes
    scale: Literal["identity", "log", "log odds", "scores"]  # The probabilities are the softmax of scores.
    baseline: list[float]  # [output] for the typical row
    more_outputs: int
    is_additive: bool
    columns_read: int
    columns: list[Effect]  # the most important first
    interaction: Interaction | None  # the strongest


class FinalRecord(Record):
    """The saved model: built on all rows, or the one that was tested in `fold`."""

    search: SearchRecord
    fit: FitRecord
    train: dict[str, float | None]
    file: str | None = None  # within the run folder; None if the model is not one of evoframe's networks
    hits: list[int] | None = None  # [unit] the rows that it won
    kept: dict[int, str] = {}  # the files of the candidates that the strategy kept, by id
    effects: Effects | None = None
    fold: int | None = None


class Rotation(Record):
    """The mean of the folds that share a topology."""

    train: dict[str, float | None]
    test: dict[str, float | None]


class Verdict(Record):
    """Whether the model beats guessing by more than luck could give. Keys that do not apply to the task are None."""

    beats_chance: bool | None = None
    beats_majority: bool | None = None
    beats_mean: bool | None = None
    beats_guess: bool | None = None  # by the first metric, unless one of the others goes by that
    beats_by_auc: bool | None = None  # tried only where `log_loss` or `brier` does not beat a guess
    text: str

    @property
    def beats(self) -> bool | None:
        """The finding that counts most."""
        findings = self.beats_by_auc, self.beats_guess, self.beats_majority, self.beats_mean
        return next((finding for finding in findings if finding is not None), None)


class Importance(Record):
    """How much worse the first metric gets on the test rows when a column is shuffled, over the folds."""

    mean: float | None
    sd: float | None
    read: float | None  # the share of folds whose network reads the column


class Segment(Record):
    """The test rows with one level or range of a column. Its lists have each target or class, or the positive one."""

    name: str
    rows: int
    actual: list[float]  # the mean or the share; for each unit of an exposure
    expected: list[float]
    error: list[float]  # the standard error of their difference
    score: float | None  # by the first metric


class ModelRecord(Record):
    use: str
    test: dict[str, Summary]
    train: dict[str, Summary]
    connections: Summary | None
    fitted_numbers: Summary | None = None
    trainings: int  # in all folds
    verdict: Verdict
    details: dict[str, Any]  # on test rows
    rotations: dict[str, Rotation]
    searches: list[SearchRecord]
    fits: list[FitRecord]  # [fold]
    final: FinalRecord | None
    notices: list[str]
    importance: dict[str, Importance] = {}  # by column, the most important first
    jackknife: dict[str, list[float]] = {}  # by metric, [batch of test rows]; the squares add up to its variance
    candidates: str | None = None  # the file within the run folder, if its searches recorded any
    segments: dict[str, list[Segment]] = {}  # by column

    @property
    def named_searches(self) -> dict[str, SearchRecord]:
        """By their numbers from 1, and then "final"."""
        of_folds = {str(number): search for number, search in enumerate(self.searches, 1)}
        return of_folds | ({"final": self.final.search} if self.final and not self.final.fold else {})

    @property
    def size(self) -> float | None:
        """The mean number of connections over the folds."""
        return self.connections.mean if self.connections else None

    @property
    def flash(self) -> int | None:
        """The most bytes of any fold, under `max_bytes`."""
        return max(filter(None, (fit.bytes for fit in self.fits)), default=None)


class FoldRecord(Record):
    repeat: int  # from 1
    rotation: str | None
    orientation: str | None
    digest: str  # of its rows' positions and targets
    search_rows: int
    train_rows: PositiveInt
    test_rows: PositiveInt
    seen_rows: PositiveInt  # in `search`, in `train` or in both
    copy_factor: float = Field(1, ge=1)  # above 1 if the test rows have copies among the other rows
    periods: tuple[Period, Period] | None = None  # of the training rows and the test rows, if these come later


class Comparison(Record):
    """`model` minus `against`, by the corrected resampled t-test."""

    metric: str
    model: str
    against: str
    folds: int
    difference: float | None
    interval: tuple[float, float] | None  # 95%, for this difference alone
    p: float | None  # with Holm's correction
    outcome: Literal["better", "worse", "undecided"]


class SeedComparison(Record):
    """`model` against `against` over the repeats of a fixed split, by a rank test."""

    metric: str
    model: str
    against: str
    repeats: int
    medians: tuple[float, float]
    a12: float  # the chance that a repeat of `model` scores better than one of `against`
    p: float  # with Holm's correction
    outcome: Literal["better", "worse", "undecided"]
    holds_for: Literal["this split only"] = "this split only"


class ColumnRecord(Record):
    name: str
    kind: str
    role: str  # "input", "target", "splitter", or why it is left out
    missing: int


class DataRecord(Record):
    source: str
    reading: dict[str, str]
    columns: list[ColumnRecord]
    notices: list[str]


class ExperimentRecord(Record):
    task: Literal["classification", "regression", "clustering"]
    rows: int
    targets: list[str]
    classes: list[str]
    higher_is_better: dict[str, bool]  # for each metric that is one number; the first is the headline
    models: dict[str, ModelRecord]
    comparisons: list[Comparison]
    folds: list[FoldRecord]
    data: DataRecord
    predictions: str  # the file within the run folder
    settings: dict[str, Any]
    positive: str | None = None  # of two classes
    digest: str | None = None  # of all rows' targets and weights
    seed_comparisons: list[SeedComparison] = []
    groups: str | None = None  # the column whose groups the splitter keeps whole

    @property
    def headline(self) -> str:
        """The first metric that is one number; empty if none is."""
        return next(iter(self.higher_is_better), "")

    def gains(self, metric: str) -> dict[str, float]:
        """Each model's mean on test rows, where it is defined, signed so that higher is better."""
        if metric not in self.higher_is_better:
            return {}
        sign = 1 if self.higher_is_better[metric] else -1
        means = {label: model.test[metric].mean for label, model in self.models.items()}
        return {label: sign * mean for label, mean in means.items() if mean is not None}

    @model_validator(mode="after")
    def _check_that_the_scores_are_complete(self) -> Self:
        expected = dict.fromkeys(self.higher_is_better, len(self.folds))
        for scores in (scores for model in self.models.values() for scores in (model.train, model.test)):
            if {metric: len(summary.folds) for metric, summary in scores.items()} != expected:
                raise ValueError("every model needs a score for each metric and fold")
        return self


class RankTest(Record):
    model: str
    against: str
    wins: int
    losses: int
    p: float  # Wilcoxon's, with Holm's correction
    outcome: Literal["better", "worse", "undecided"]


class Ranking(Record):
    """The models that several experiments share, ranked by each experiment's headline metric."""

    experiments: list[str]
    mean_ranks: dict[str, float]  # 1 is best
    friedman_p: float | None
    tests: list[RankTest]
    text: str


class Provenance(Record):
    """How an experiment's results were computed."""

    cpu_seconds: dict[str, float]  # by model: all its searches and fits, whenever they were computed
    plugins: dict[str, str]  # the hash of each one's code


class RunRecord(Record):
    """What may differ between two runs of one file."""

    seconds: float
    started: str = ""
    file: str | None = None
    workers: int = 0
    trainings_computed: int = 0
    trainings_reused: int = 0
    versions: dict[str, str] = {}
    experiments: dict[str, Provenance] = {}


class ResultsRecord(Record):
    format: Literal[1]
    experiments: dict[str, ExperimentRecord]
    rankings: list[Ranking] = []
    failures: dict[str, str] = {}  # experiment: why
    title: str | None = None  # of the report
    run: RunRecord
