"""An experiment's answer, cut down to the few lines that follow its headline on the terminal."""

from evoframe.records import ModelRecord
from evoframe.report.answer_sentences import Answer, Point
from evoframe.report.formatting import number
from evoframe.tables.messages import counted, quoted

_MOST_OTHERS = 4
_MOST_COLUMNS = 3


def gist(answer: Answer) -> list[Point]:
    said, is_binary = dict(answer.points), len(answer.experiment.record.classes) == 2
    lines = {
        "How sure": _certainty(answer),
        "Others": [_others(answer)],
        "Periods": said.get("Periods", []),
        "Seeds": said.get("Seeds", []),
        "Errors": said.get("Errors", [])[: 2 if is_binary and not answer.experiment.is_weighted else 1],
        "Decision": said.get("Decision", [])[:1],
        "Model": [_size(answer.model), _leading_columns(answer)],
        "Chip": said.get("Chip", []),
    }
    return [Point(topic, [*filter(None, sentences)]) for topic, sentences in lines.items() if any(sentences)]


def _certainty(answer: Answer) -> list[str]:
    verdict = answer.model.verdict
    if not answer.experiment.best(answer.experiment.metric):
        return [verdict.text]
    return [answer.doubt or ("It beats guessing." if verdict.beats else verdict.text), answer.spread]


def _others(answer: Answer) -> str:
    """The closest rivals, and always the best search and the baseline."""
    experiment, metric = answer.experiment, answer.experiment.metric
    if not (scored := experiment.record.gains(metric)):
        return ""
    standings = experiment.standings(metric)
    others = [label for label in experiment.ranked[1:] if label in scored]
    shown = sorted(others, key=lambda label: label not in (*experiment.searched[:1], standings.baseline))[:_MOST_OTHERS]

    def described(label: str) -> str:
        if standings.differ(answer.label, label):
            finding = " (worse)"
        else:
            is_tested = standings.p(answer.label, label) is not None and label not in answer.beaten_guesses
            finding = " (not clearly worse)" * is_tested
        return f"{label} {number(experiment.record.models[label].test[metric].mean)}{finding}"

    listed = ", ".join(described(label) for label in others if label in shown)
    return listed and listed + (f" and {len(others) - len(shown):,} more." if len(others) > len(shown) else ".")


def _size(model: ModelRecord) -> str:
    if not (model.final and model.final.file):
        size = f"{model.size:,.0f} connections on average, " if model.size else ""
        return f"{size}not saved, as " + ("it is no network." if model.final else "`final` is false.")
    numbers = f" ({counted(count, 'fitted number')} in all)" if (count := model.final.fit.fitted_numbers) else ""
    return f"{counted(model.final.fit.connections or 0, 'connection')}{numbers}, saved as {model.final.file}."


def _leading_columns(answer: Answer) -> str:
    names = [quoted(name) for name, found in answer.model.importance.items() if (found.mean or 0) > 0]
    if not (names and answer.model.verdict.beats):
        return ""
    following = " and ".join(names[1:_MOST_COLUMNS])
    return f"{names[0]} matters most" + (f", then {following}." if following else ".")
