"""Rows as the teacher reads them: with their categories as codes, and with no input that was fitted to the target.

Such an input has seen the rows on which the members are tested. So the teacher fits its own, within each split.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Self

import numpy as np

from evoframe.api import Column, RowFacts, Rows, Split
from evoframe.preparation.level_effects import level_effects
from evoframe.search.teacher.mixture import Fitted, Member
from evoframe.training.context import ModelContext

_FEW_LEVELS = 16  # Among more, most levels have too few rows to learn a weight from.
_MOST_EFFECTS = 16  # of one column, for the outputs that vary most
_INNER_FOLDS = 10
_GAIN = 3  # Effects are smaller than the targets, and networks learn best from inputs with a spread of 1.


class Category(NamedTuple):
    column: int  # as in `Rows.columns`
    levels: int  # with one for a gap
    code: int  # the place of the input that holds its codes
    effects: range  # the places of its levels' effects, if it has many. These are 0 until a split fills them in.


@dataclass(frozen=True, eq=False)
class CodedRows(Rows):
    categories: tuple[Category, ...] = field(default=(), repr=False)

    @property
    def numbers(self) -> np.ndarray:
        """bool[input] all but the codes."""
        return ~np.isin(np.arange(self.inputs.shape[1]), [category.code for category in self.categories])

    def plain(self, read: np.ndarray) -> Rows:
        """With only the inputs at these places."""
        rows = Rows(**_fields(self))
        if len(read) == len(self.names):
            return rows
        facts = {name: tuple(getattr(self, name)[place] for place in read) for name in ("names", "columns", "refines")}
        return rows.replace(inputs=self.inputs[:, read], learnt=(), **facts)


def coded(rows: Rows, inputs: np.ndarray, columns: Mapping[str, Column]) -> tuple[CodedRows, np.ndarray]:
    """`inputs` and `columns` hold these rows and then others. Returns these rows, and the coded inputs of all."""
    is_reduced = rows._raw is None or rows._raw.preparation.matrix is not None  # Its inputs have left their columns.
    kept = np.flatnonzero(~np.array(rows.learnt or [False] * len(rows.names)) | is_reduced)
    parts, categories = [inputs[:, kept]], list[Category]()
    about = [(rows.names[place], rows.columns[place], rows.refines[place]) for place in kept]
    with_plain_input = {number for _, number, refines in about if not refines}
    for number, column in enumerate(() if is_reduced else columns.values()):
        if column.has_levels:
            used, codes = np.unique(column.values, return_inverse=True)
            count = min(_outputs(rows).shape[1], _MOST_EFFECTS) if len(used) > _FEW_LEVELS else 0
            categories.append(Category(number, len(used), len(about), range(len(about) + 1, len(about) + 1 + count)))
            parts += [codes[:, None], np.zeros((len(codes), count))]
            about += [
                (column.name, number, True),
                *((f"{column.name} effect {n}", number, False) for n in range(count)),
            ]
        elif number not in with_plain_input:
            parts.append(_ranks(column.values)[:, None])
            about.append((column.name, number, False))
    names, numbers, refines = zip(*about, strict=True)
    own = CodedRows(**_fields(rows), categories=tuple(categories))
    if names == rows.names:
        return own, inputs
    inputs = np.hstack(parts, dtype=np.float32)
    return own.replace(inputs=inputs[: len(rows)], names=names, columns=numbers, refines=refines, learnt=()), inputs


def _fields(rows: Rows) -> dict[str, Any]:
    return {own.name: getattr(rows, own.name) for own in fields(Rows)}


def _ranks(values: np.ndarray) -> np.ndarray:
    """From -2 to 2, with gaps last."""
    return np.sort(values).searchsorted(values) * 4 / len(values) - 2


def _outputs(rows: Rows) -> np.ndarray:
    return rows.targets[:, 1:] if len(rows.classes) == 2 else rows.targets


@dataclass(frozen=True, eq=False)
class WithEffects:
    """A member that reads each level of a many-valued column as its mean target among the split's training rows."""

    member: Member

    def fit(self, rows: CodedRows, splits: Sequence[Split], context: ModelContext) -> Fitted | None:
        if not any(category.effects for category in rows.categories):
            return self.member.fit(rows, splits, context)

        def fit_split(split: Split) -> Fitted | None:
            effects = _Effects.of(rows, split[0])
            inputs = _cross_fitted(rows, effects, split[0], context.rng("effects"))
            fitted = self.member.fit(rows.replace(inputs=inputs), [split], context)
            return fitted and fitted._replace(predictors=[lambda new: fitted.predict(effects.filled_in(new))])

        if len(found := [own for own in context.overlapped(fit_split, splits) if own]) < len(splits):
            return None
        return Fitted([own.held[0] for own in found], [own.predictors[0] for own in found], found[0].votes)


class _Effects(NamedTuple):
    tables: dict[Category, np.ndarray]  # [level, output]

    @classmethod
    def of(cls, rows: CodedRows, training: np.ndarray) -> Self:
        targets, weights, tables = _outputs(rows)[training], rows.weights[training], {}
        spread = float(np.sqrt(_outputs(rows).var(0).sum())) or 1.0
        chosen = np.sort(np.argsort(-_outputs(rows).var(0), kind="stable")[:_MOST_EFFECTS])
        for category in (category for category in rows.categories if category.effects):
            codes = rows.inputs[training, category.code].astype(np.intp)
            tables[category] = level_effects(codes, category.levels, targets[:, chosen], weights) * _GAIN / spread
        return cls(tables)

    def filled_in(self, inputs: np.ndarray) -> np.ndarray:
        inputs = inputs.copy()
        for category, table in self.tables.items():
            inputs[:, category.effects] = table[inputs[:, category.code].astype(np.intp)]
        return inputs


def _cross_fitted(rows: CodedRows, effects: _Effects, training: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A training row's own target would give itself away, so it gets the effects that the other rows show."""
    inputs, facts = effects.filled_in(rows.inputs), rows._facts.take(training)
    facts = facts if facts.pieces > 1 else RowFacts(len(training))
    for part in facts.cut([1] * min(_INNER_FOLDS, facts.pieces), rng) if facts.pieces > 1 else []:
        inputs[training[part]] = _Effects.of(rows, training[facts.others(part)]).filled_in(rows.inputs[training[part]])
    return inputs
