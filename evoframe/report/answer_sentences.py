"""What an experiment found, in a few plain sentences. The page opens with them, and the terminal gives the gist."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evoframe.api import TrainedModel
from evoframe.errors import EvoframeError
from evoframe.evaluation.importance import columns_read
from evoframe.evaluation.jackknife import standard_error
from evoframe.evaluation.significance import corrected_t_test, once_per_fold, overlap
from evoframe.networks import Codebook, Ensemble, Network
from evoframe.records import ModelRecord
from evoframe.report.chip_sentences import chip_sentences
from evoframe.report.error_sentences import error_sentences
from evoframe.report.experiment_view import ExperimentView
from evoframe.report.formatting import number, period, probability, standing
from evoframe.tables.messages import counted, quoted, some

_MOST_NAMED_AS_IMPORTANT = 3
_MOST_RIVALS = _MOST_OTHER_SCORES = 2


class Point(NamedTuple):
    topic: str
    sentences: list[str]  # the first says the most


def _needs_only(model: TrainedModel, read: list[str]) -> bool:
    """A log's channels are all needed, and so are all columns that have only their places."""
    needed = {*model._needed.columns} - {model.target.exposure}
    return needed == {*read} and not (model.preparation.windows or model.reading.names)


@dataclass(frozen=True)
class Answer:
    experiment: ExperimentView

    @property
    def label(self) -> str:
        return self.experiment.ranked[0]

    @property
    def headline(self) -> str:
        experiment, metric, count = self.experiment, self.experiment.metric, len(self.experiment.record.models)
        if not (best := experiment.best(metric)):
            return f"No model has a defined {metric or 'score'}."
        score, ties = number(self.model.test[metric].mean), [label for label in best if label != self.label]
        unseen = f"on {experiment.row}s that it had not seen{self._other_scores()}."
        if count == 1:
            return f"{self.label} scores {score} in {experiment.metric_with_direction} {unseen}"
        tied = f", tied with {some(ties)}" if ties else ""
        best_of = f"the best {experiment.metric_with_direction} of {count} models"
        return f"{self.label} has {best_of}{tied}: {score} {unseen}"

    def _other_scores(self) -> str:
        means = {metric: summary.mean for metric, summary in self.model.test.items() if summary.mean is not None}
        others = [
            f"{'AUC' if metric == 'roc_auc' else metric} {self.experiment.written(mean, metric)}"
            for metric, mean in means.items()
            if metric != self.experiment.metric
        ]
        return f", with {' and '.join(others[:_MOST_OTHER_SCORES])}" if others else ""

    @property
    def warnings(self) -> list[str]:
        return [notice for notice in self.experiment.record.data.notices if notice.startswith("Warning")]

    @cached_property
    def points(self) -> list[Point]:
        topics: dict[str, Callable[[], list[str]]] = {
            "How sure": self._certainty,
            "Periods": self._periods,
            "Seeds": self._seeds,
            "Errors": lambda: error_sentences(self.experiment, self.label),
            "Decision": self._decision,
            "Guarantees": self._guarantees,
            "Size": self._size,
            "Chip": lambda: chip_sentences(self.experiment),
            "Columns": self._columns,
            "The search": self._search,
        }
        points = []
        for topic, find in topics.items():
            try:
                points.append(Point(topic, list(filter(None, find()))))
            except EvoframeError:  # The page's warning names the file.
                points.append(Point(topic, ["Unknown, as a file of the run is missing or damaged."]))
        return [point for point in points if point.sentences]

    @cached_property
    def columns(self) -> list[str]:
        """Those that the saved model reads, the most important first. None are known without its file."""
        with suppress(EvoframeError):
            if saved := self.experiment.model(self.label):
                read = dict.fromkeys(columns_read(saved.preparation, saved.network))
                return [name for name in dict.fromkeys([*self.model.importance, *read]) if name in read]
        return []

    @property
    def model(self) -> ModelRecord:
        return self.experiment.record.models[self.label]

    def _certainty(self) -> list[str]:
        experiment, verdict = self.experiment, self.model.verdict
        if not experiment.best(experiment.metric):
            return [verdict.text]
        rivals = standing(experiment.standings(experiment.metric), self.label, self.beaten_guesses)
        return [self.doubt, self.spread, rivals * (len(experiment.record.folds) > 1), verdict.text]

    @property
    def beaten_guesses(self) -> list[str]:
        """Baselines that the verdict has dealt with. A few folds may not tell it from them, though the rows do."""
        models = self.experiment.record.models if self.model.verdict.beats and not self.doubt else {}
        return [label for label, model in models.items() if model.use in ("majority", "mean")]

    @property
    def doubt(self) -> str:
        if self.model.verdict.beats_by_auc:
            return "It ranks the rows better than guessing, but its probabilities are not clearly better."
        return "There is no evidence that it is better than guessing." * (self.model.verdict.beats is False)

    @property
    def spread(self) -> str:
        record, metric = self.experiment.record, self.experiment.metric
        scores = once_per_fold(self.model.test[metric].folds, record.folds)
        rows = standard_error(self.model.jackknife.get(metric, ()))
        test = corrected_t_test(scores, [0] * len(scores), overlap(record.folds), rows)
        if test.interval:
            reach = (test.interval[1] - test.interval[0]) / 2
            return f"The score could be off by {number(reach, like=reach * 10)} either way (95% interval)."
        if reach := self.experiment.reach_of_rows(self.label, metric):
            off = number(reach, like=reach * 10)
            return f"On other such rows the score could be off by {off} either way (95% interval from the test rows)."
        if test.folds > 1:
            return "Every fold gave that score, which does not show how much it would vary."
        return "Its test rows cannot show how much the score would vary."

    def _periods(self) -> list[str]:
        if not (periods := list(self.experiment.periods)):
            return []
        (learnt, first), (_, last), fold = periods[0], periods[-1], self.experiment.record.folds[0]
        if len(periods) > 1:
            tested = period((first[0], last[1]))
            return [f"It was tested on {tested} in {len(periods)} periods, each after learning from earlier rows."]
        return [
            f"It learnt from {period(learnt)} ({counted(fold.train_rows, 'row')}), "
            f"and was tested on {period(first)} ({counted(fold.test_rows, 'row')})."
        ]

    def _origin(self) -> str:
        """Of the saved model, to open a sentence."""
        folds, metric, fold = (
            self.experiment.record.folds,
            self.experiment.metric,
            self.model.final and self.model.final.fold,
        )
        if not fold:
            return f"Built again on all {self.experiment.row}s, it has"
        if len(folds) == 1 or not metric:
            return "The saved model is the very one that was tested. It has"
        score = number(self.model.test[metric].folds[fold - 1])
        return f"The saved model is that of the last fold, which scored {score}. It has"

    def _seeds(self) -> list[str]:
        record, findings = self.experiment.record, {}
        for test in record.seed_comparisons:
            if test.metric == self.experiment.metric and self.label in (test.model, test.against):
                rival, a12 = (test.against, test.a12) if test.model == self.label else (test.model, 1 - test.a12)
                how = (
                    "not clearly different from"
                    if test.outcome == "undecided"
                    else "better than"
                    if a12 > 0.5
                    else "worse than"
                )
                p = probability(test.p)
                findings[rival] = f"{how} {rival} (A12 = {a12:.2f}, p {p if p.startswith('<') else f'= {p}'})"
        closest = [findings[label] for label in self.experiment.ranked if label in findings][:_MOST_RIVALS]
        seeds = max(fold.repeat for fold in record.folds)
        return [f"On this split only, over {seeds} seeds, it is {', and '.join(closest)}."] * bool(closest)

    def _decision(self) -> list[str]:
        model, record = self.model, self.experiment.record
        settled = [fit.threshold for fit in model.fits if fit.threshold is not None]
        if not settled:
            decides = any(metric.get("decide") for metric in record.settings.get("metrics", ()))
            return ["It predicts the class of least expected cost."] if decides else self._timidity()
        low, high, positive = min(settled), max(settled), quoted(record.classes[self.experiment.positive])
        final = model.final.fit.threshold if model.final else low if low == high else None
        return [
            f"It predicts {positive} from a probability of {final:.3g} up." if final else "",
            f"The folds settled on thresholds from {low:.3g} to {high:.3g}." if low < high else "",
        ]

    def _timidity(self) -> list[str]:
        """A sound model of a rare class seldom finds it the likelier one, which can look like having learnt nothing."""
        experiment, label = self.experiment, self.label
        if experiment.record.task != "classification" or len(experiment.record.classes) != 2:
            return []
        yes, weights = experiment.positive, experiment.weights(label)
        counts = experiment.confusion(label, weights)
        if not self.model.verdict.beats or counts[:, yes].sum() >= counts[yes].sum() / 2:
            return []
        given, positive = experiment.probabilities(label)[:, yes], quoted(experiment.record.classes[yes])
        is_likely = given >= np.quantile(given, 0.9, weights=weights, method="inverted_cdf")
        held = weights[is_likely & (experiment.classes(label, "actual") == yes)].sum() / counts[yes].sum()
        return [
            f"It seldom finds {positive} the likelier class, but its likeliest "
            f"{weights[is_likely].sum() / weights.sum():.0%} of the rows hold {held:.0%} of the {positive} rows"
            f"{', by weight' * experiment.is_weighted}: set `threshold` to find more."
        ]

    def _guarantees(self) -> list[str]:
        record = self.experiment.record
        asked = record.settings.get("models", {}).get(self.label, {})
        monotone = asked.get("monotone") if isinstance(asked.get("monotone"), dict) else {}
        if not (monotone or asked.get("additive") is True):
            return []
        what = f"the probability of {quoted(record.positive)}" if record.positive else "the prediction"
        sentences = [
            f"A higher {' or '.join(map(quoted, names))} never {verb} {what}."
            for direction, verb in (("increasing", "lowers"), ("decreasing", "raises"))
            if (names := [name for name, own in monotone.items() if own == direction])
        ]
        return [*sentences, "It is a sum of one curve for each column." * (asked.get("additive") is True)]

    def _size(self) -> list[str]:
        model = self.model
        if not (model.final and (saved := self.experiment.model(self.label))):
            size = f"It has {model.size:,.0f} connections, as a mean over the folds." if model.size else ""
            return [size, "It is not saved, as " + ("it is no network." if model.final else "`final` is false.")]
        match network := saved.network:
            case Network():
                hidden = network.topology.hidden
                parts = f" and {counted(hidden, 'hidden unit') if hidden else 'no hidden unit'}"
            case Ensemble(members):
                parts = f" in {counted(len(members), 'network')}"
            case Codebook():
                parts = f" in {counted(len(network.vectors), 'unit')}"
            case _:
                parts = ""
        return [
            f"{self._origin()} {counted(network.connections, 'connection')}{parts}.",
            f"With its preparation, it needs {counted(saved.fitted_numbers, 'fitted number')}.",
            f"It is saved as {model.final.file}.",
        ]

    def _columns(self) -> list[str]:
        if not (saved := self.experiment.model(self.label)):
            return self._most_important()
        inputs = sum(column.role == "input" for column in self.experiment.record.data.columns)
        if not (read := self.columns):
            return ["It reads no column."]
        listed = f"{len(read):,} of the {inputs:,} {self.experiment.input}s: {some(map(quoted, read))}"
        return [
            f"It reads {listed if len(read) < inputs else f'every {self.experiment.input}'}.",
            *self._most_important(),
            "New rows need no other input." * (len(read) < inputs and _needs_only(saved, read)),
        ]

    def _most_important(self) -> list[str]:
        losses = {name: found.mean for name, found in self.model.importance.items() if (found.mean or 0) > 0}
        if not (losses and self.experiment.metric):
            return []
        (first, loss), *others = list(losses.items())[:_MOST_NAMED_AS_IMPORTANT]
        following = " and ".join(f"{quoted(name)} ({number(lost, like=loss)})" for name, lost in others)
        return [
            f"{quoted(first)} matters most: shuffling it worsens {self.experiment.metric} by {number(loss)}"
            + (f", ahead of {following}." if others else ".")
        ]

    def _search(self) -> list[str]:
        """The best evolved network, where another model has won."""
        experiment, metric = self.experiment, self.experiment.metric
        label = next(iter(experiment.searched), self.label)
        if label == self.label or label not in experiment.record.gains(metric):
            return []
        model = experiment.record.models[label]
        size = f", with {model.size:,.0f} connections on average" if model.size else ""
        return [f"{label} scores {number(model.test[metric].mean)}{size}.", model.verdict.text]
