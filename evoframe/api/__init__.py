"""What a plugin sees."""

from evoframe import limits
from evoframe.api.activation import ActivationFunction, AnyActivation
from evoframe.api.candidate import Candidate, fronts
from evoframe.api.component import Component, OneOrMore, default, hookimpl
from evoframe.api.events import GenerationEvent, Stage
from evoframe.api.exporter import Export, Exporter
from evoframe.api.feature import Feature
from evoframe.api.genome import Genome, Space
from evoframe.api.loss import AnyLoss, Loss
from evoframe.api.metric import Details, Metric, Outcome
from evoframe.api.model import Context, Design, Job, Model, Predictor, Problem, Rows, Trainer
from evoframe.api.operators import Crossover, Fitness, Initializer, Mutation, Selection, Survival
from evoframe.api.optimizer import AnyOptimizer, Optimizer
from evoframe.api.preparation import Encoder, Normalizer, Reducer, Targets
from evoframe.api.reader import Layout, Reader, ReadOptions, Sheet, check_size, find_layout, read_utf8
from evoframe.api.splitter import Fold, RowFacts, Splitter
from evoframe.api.strategy import SearchState, Strategy
from evoframe.api.trained_model import TrainedModel
from evoframe.errors import UsageError, unknown
from evoframe.networks import Backprop, Training
from evoframe.networks.backprop import Split
from evoframe.networks.objective import Objective
from evoframe.preparation.logs.signals import Band, Channel, Delay, Difference, Magnitude, Signal, Smooth
from evoframe.preparation.logs.statistics import Statistic
from evoframe.preparation.steps import Affine, Curve, Impute, IsMissing, Log1p, Lookup, Matrix, SoftClip, Transform
from evoframe.records import Generation
from evoframe.tables.table import Column

__all__ = [
    "ActivationFunction",
    "Affine",
    "AnyActivation",
    "AnyLoss",
    "AnyOptimizer",
    "Backprop",
    "Band",
    "Candidate",
    "Channel",
    "Column",
    "Component",
    "Context",
    "Crossover",
    "Curve",
    "Delay",
    "Design",
    "Details",
    "Difference",
    "Encoder",
    "Export",
    "Exporter",
    "Feature",
    "Fitness",
    "Fold",
    "Generation",
    "GenerationEvent",
    "Genome",
    "Impute",
    "Initializer",
    "IsMissing",
    "Job",
    "Layout",
    "Log1p",
    "Lookup",
    "Loss",
    "Magnitude",
    "Matrix",
    "Metric",
    "Model",
    "Mutation",
    "Normalizer",
    "Objective",
    "OneOrMore",
    "Optimizer",
    "Outcome",
    "Predictor",
    "Problem",
    "ReadOptions",
    "Reader",
    "Reducer",
    "RowFacts",
    "Rows",
    "SearchState",
    "Selection",
    "Sheet",
    "Signal",
    "Smooth",
    "SoftClip",
    "Space",
    "Split",
    "Splitter",
    "Stage",
    "Statistic",
    "Strategy",
    "Survival",
    "Targets",
    "TrainedModel",
    "Trainer",
    "Training",
    "Transform",
    "UsageError",
    "check_size",
    "default",
    "find_layout",
    "fronts",
    "hookimpl",
    "limits",
    "read_utf8",
    "unknown",
]
