"""The options of a search."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, ValidationInfo, WrapValidator, field_validator, model_validator

from evoframe import limits
from evoframe.api import (
    ActivationFunction,
    AnyActivation,
    AnyLoss,
    AnyOptimizer,
    Backprop,
    Component,
    Crossover,
    Fitness,
    Initializer,
    Model,
    Mutation,
    OneOrMore,
    Problem,
    Selection,
    Strategy,
    Survival,
    UsageError,
    default,
)
from evoframe.api.component import settings_of
from evoframe.api.faults import call
from evoframe.networks.topology import Output
from evoframe.search.byte_budget import check_budget
from evoframe.search.teacher.custom import Estimator, is_estimator

Direction = Literal["increasing", "decreasing"]

# Real rows alone are few, so training must be gentler.
_WITHOUT_TEACHER = {"learning_rate": 0.01, "weight_decay": 0.03, "averaging": 0.1, "activations": ["tanh", "relu"]}
# With no ladder either, it is the mutations that must make networks small.
_WITHOUT_LADDER = {
    "population": 14,
    "initializer": "layered",
    "mutation": [
        {"use": "add_unit", "rate": 0.15},
        "remove_unit",
        {"use": "drop_input", "rate": 0.4},
        {"use": "prune", "rate": 0.7},
        {"use": "activation", "rate": 0.15},
        "settings",
    ],
}
# Under a cap, room is then left unused only where it would not help. An additive model is read by its curves.
_SMALL_PENALTY = 0.005
_TRAININGS_IN_AN_ENSEMBLE = 4  # without a teacher, whose labels already are an average


def _as_teacher(given: Any, _: object, info: ValidationInfo) -> bool | Model:
    if isinstance(given, bool):
        return given
    if is_estimator(given):
        return Estimator(estimator=given)
    if not isinstance(given, str | dict | Model) or str(given).lower() in ("true", "false", "none"):
        raise ValueError("give true or false without quotes, the name of a model, or an instance of an estimator")
    return Model.model_validate(given, context=info.context)


def _with_defaults(given: Any, defaults: Any) -> list[Any]:
    """The word "default" in a list stands for all that the list would hold."""

    def listed(value: Any) -> list[Any]:
        return list(value) if isinstance(value, list | tuple) else [value]

    return [item for entry in listed(given) for item in (listed(defaults) if entry == "default" else [entry])]


def _short(value: Any) -> Any:
    """As one would write it: a component by its name and the options that are not its defaults."""
    if isinstance(value, Component):
        fields = type(value).model_fields
        value = {key: own for key, own in settings_of(value).items() if key == "use" or own != fields[key].default}
    if isinstance(value, list):
        return [_short(item) for item in value]
    return value["use"] if isinstance(value, dict) and list(value) == ["use"] else value


class SearchOptions(Model):
    default_normalizer = "learnt"

    strategy: Strategy = default("genetic")
    """Proposes the genomes of each generation."""
    teacher: Annotated[bool | Model, WrapValidator(_as_teacher)] = True
    """Labels made-up rows, on which candidates train and are judged. `true` is the built-in ensemble."""
    made_up_rows: int | None = Field(None, ge=100, le=1_000_000)
    """How many the teacher labels. By default 10,000 to 81,000, as rows grow."""
    child_steps: int | None = Field(None, ge=1, le=1_000_000)
    """The batches that a child trains on under a teacher. By default 600 to 4,187, as rows grow."""
    inherit: bool = True
    """A child starts from its parent's trained weights."""
    max_connections: int | None = Field(None, ge=1)
    """A hard cap, with the biases and all members of an ensemble counted."""
    max_bytes: int | None = Field(None, ge=1)
    """A hard cap on the flash of the export `c_int`, code and tables. The network is trained and scored in integers."""
    max_ram: int | None = Field(None, ge=1)
    """Beside `max_bytes`, a hard cap on the export's state and stack. By default a quarter of it, or 256 bytes."""
    ensemble: int = Field(1, ge=1)
    """Above 1, average this many of the best, each trained `trainings` times."""
    class_weight: Literal["balanced"] | dict[str, NonNegativeFloat] | None = None
    """With "balanced" every class weighs the same in training; or give weights, as in { sick = 5 }."""
    monotone: dict[str, Direction] = {}
    """By column, as in { income = "decreasing" }: the only way in which the prediction may go as the column rises."""
    additive: bool = False
    """No hidden unit mixes columns, so the model is a sum of one curve for each column."""
    required: OneOrMore[str] = []
    """The columns that every network reads."""

    hidden: int | None = Field(None, ge=0)
    """The most hidden units. By default 64; 128 from 10,000 rows or for an ensemble."""
    activations: OneOrMore[AnyActivation] = Field(["tanh", "relu", "sine"], min_length=1)
    """Those that a hidden unit may have; without a teacher, no sine. To add one, write ["default", "abs"]."""
    population: int | None = Field(None, ge=1)
    """The genomes in every generation. By default up to 6; with neither a teacher nor inheritance, 14."""
    initializer: Initializer = default("dense")
    """Makes the first generation."""
    selection: Selection = default("tournament")
    """Chooses the parents."""
    crossover: Crossover = default("none")
    """Makes a child of two parents."""
    mutation: OneOrMore[Mutation] = default(["grow"])
    """Applied in order. "default" stands for the usual ones, as in ["default", "flip"]."""
    survival: Survival = default("plus")
    """Chooses the next parents among parents and children."""
    fitness: Fitness = default("expected_error")
    """By default `expected_error` has a penalty of 0.005 with a cap or `additive`, and 0 for an ensemble."""
    trainings: int | None = Field(None, ge=1, le=100)
    """Of each candidate, each with other random numbers. By default 1."""

    finalists: int = Field(1, ge=1)
    """This many of the best get the last training and scoring, as do the points of the front."""
    smallest_within: float | None = Field(None, ge=0)
    """The smallest network of the front wins whose error is at most this much above the lowest."""
    restarts: int | None = Field(None, ge=1, le=100)
    """Where the winner gets fresh weights, it is trained this often. By default 12 to 2, as rows grow."""

    generations: int | None = Field(None, ge=1)
    """The first, random one included. By default as many as the ladder of sizes has."""
    max_trainings: int | None = Field(None, ge=1)
    """End the search at this many trainings. Those of the finalists count; those of the teacher do not."""
    max_seconds: float | None = Field(None, gt=0)
    """End the search after this long, the teacher's time included. Its result then depends on the machine."""
    stall: int | None = Field(None, ge=1)
    """End the search after this many generations without a lower cost."""

    loss: AnyLoss | None = None
    """By default `cross_entropy` for classes, and `squared_error` in regression. The teacher follows it too."""
    optimizer: AnyOptimizer = "adam"
    """Trains the candidates' weights."""
    learning_rate: float = Field(0.06, gt=0)
    """The size of a step. Without a teacher, the default is 0.01."""
    momentum: float = Field(0.9, ge=0, lt=1)
    """For Adam, the memory of its first moment."""
    weight_decay: float = Field(0.02, ge=0)
    """Each step shrinks the weights, but not the biases, by this times the learning rate. Without a teacher, 0.03."""
    lasso: float = Field(0.05, ge=0)
    """How hard idle weights are driven to zero. With a teacher, it acts only on the first generation."""
    label_smoothing: float = Field(0.0, ge=0, lt=1)
    """This share of each desired output is spread evenly over the classes."""
    averaging: float = Field(0.0, ge=0, le=1)
    """Keep the running mean of the weights over about this share of the steps so far. Without a teacher, 0.1."""
    batch_size: int = Field(64, ge=1)
    """Multiples of 64 are fastest."""
    epochs: int = Field(300, ge=1, le=limits.EPOCHS.most)
    """The most passes over the rows in one training."""
    patience: int = Field(10, ge=0)
    """Without a teacher, stop after this many epochs without a lower validation error. 0 never stops early."""

    @model_validator(mode="before")
    @classmethod
    def _suit_the_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        own = {name: field.default for name, field in cls.model_fields.items()}
        defaults = cls._defaults(given.get("teacher", own["teacher"]), given.get("inherit", own["inherit"]))
        suited = {name: value for name, value in defaults.items() if value is not own[name]}
        lists = (name for name in ("mutation", "activations") if name in given)
        return suited | given | {name: _with_defaults(given[name], defaults[name]) for name in lists}

    @classmethod
    def _defaults(cls, teacher: object, inherit: object) -> dict[str, Any]:
        """A subclass keeps the defaults that it has changed."""
        own = {name: field.default for name, field in cls.model_fields.items()}
        suited = _WITHOUT_TEACHER | (_WITHOUT_LADDER if inherit is False else {}) if teacher is False else {}
        return own | {name: suited[name] for name in suited if own[name] == SearchOptions.model_fields[name].default}

    @field_validator("fitness")
    @classmethod
    def _suit_the_penalty(cls, fitness: Fitness, info: ValidationInfo) -> Fitness:
        if fitness.name != SearchOptions.model_fields["fitness"].default or "penalty" in fitness.model_fields_set:
            return fitness
        if info.data.get("ensemble", 1) > 1:
            return fitness.model_copy(update={"penalty": 0.0})
        may_grow = any(map(info.data.get, ("max_connections", "max_bytes", "additive")))
        return fitness.model_copy(update={"penalty": _SMALL_PENALTY}) if may_grow else fitness

    @field_validator("activations")
    @classmethod
    def _check_names(cls, activations: list[str | ActivationFunction]) -> list[str | ActivationFunction]:
        """A genome knows an activation by its name alone."""
        by_name: dict[str, ActivationFunction] = {}
        for given in activations:
            if not isinstance(given, str) and by_name.setdefault(given.name, given) != given:
                raise ValueError(f'"{given.name}" is listed with two sets of options. Keep one')
        return activations

    def check(self, problem: Problem) -> None:
        problem.check_class_weight(self.class_weight)
        problem.check_loss(self.loss)
        limits.POPULATION.check(self.population or 0)
        limits.HIDDEN_UNITS.check(self.hidden or 0)
        outputs = 1 if self.output(problem.classes) == "logistic" else problem.outputs
        if self.max_connections is not None and self.max_connections < (least := self.members * outputs):
            raise UsageError(f"`max_connections` is {self.max_connections}, but the outputs' biases alone are {least}.")
        if self.max_ram and not self.max_bytes:
            raise UsageError("`max_ram` is for a network in integers, so it needs `max_bytes` beside it.")
        if self.max_bytes is not None:
            if self.ensemble > 1:
                raise UsageError("`max_bytes` is for one network, so it does not go with `ensemble`. Remove either.")
            if self.output(problem.classes) == "sigmoid":
                raise UsageError('`max_bytes` needs the `loss` "cross_entropy" for classes.')
            check_budget(self.max_bytes, self.output(problem.classes), outputs)
        if self.max_trainings is not None and self.max_trainings < (self.trainings or 1):
            raise UsageError(f"`max_trainings` is {self.max_trainings}, but one candidate takes {self.trainings}.")
        if isinstance(self.teacher, Model):
            if problem.task not in self.teacher.tasks:
                raise UsageError(f'the teacher "{self.teacher.name}" is not for {problem.task}.')
            call(self.teacher.check, problem)

    @property
    def _usual_encoder(self) -> Any:
        """In bytes, a level's number costs as much as its indicator."""
        return super()._usual_encoder if self.max_bytes else "target"

    @property
    def _usual_normalizers(self) -> Sequence[Any]:
        if self.default_normalizer != "learnt":
            return super()._usual_normalizers
        if self.max_bytes:
            return "clipped_bins", {"use": "clipped_bins", "count": 1}
        return "learnt", {"use": "learnt", "count": 1, "steps": 0}

    @property
    def named(self) -> frozenset[str]:
        """The options that were given other values than their defaults."""
        defaults = self._defaults(self.teacher, self.inherit)
        return frozenset(
            name for name in self.model_fields_set if _short(getattr(self, name)) != _short(defaults[name])
        )

    @property
    def constraints(self) -> list[str]:
        """The names of those that are set."""
        return [name for name in ("monotone", "additive", "required") if getattr(self, name)]

    @property
    def members(self) -> int:
        """The networks in the result."""
        if self.ensemble == 1:
            return 1
        return self.ensemble * (self.trainings or (1 if self.teacher or self.inherit else _TRAININGS_IN_AN_ENSEMBLE))

    def output(self, classes: tuple[str, ...]) -> Output:
        if not classes:
            return "linear"
        return "sigmoid" if self.loss == "squared_error" else "logistic" if len(classes) == 2 else "softmax"

    def backprop(self) -> Backprop:
        return Backprop(**{name: getattr(self, name) for name in SearchOptions.model_fields if hasattr(Backprop, name)})
