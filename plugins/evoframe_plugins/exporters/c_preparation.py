"""The preparation in C: an expression for each input, over the template's small functions."""

from evoframe.api import Affine, Curve, Impute, IsMissing, Log1p, Lookup, SoftClip, TrainedModel, Transform
from evoframe_plugins.exporters.c_text import Tables, comment
from evoframe_plugins.exporters.parts import Words, gap_numbers


class CPreparation:
    def __init__(self, model: TrainedModel, members: dict[str, str], words: dict[str, Words], tables: Tables) -> None:
        self._model, self._members, self._words, self._tables = model, members, words, tables
        self._codes = {name: {level: code for code, level in enumerate(found)} for name, found in model.levels.items()}
        self.functions: set[str] = set()  # Compilers warn of an unused one, so the template writes only these.
        inputs = model.preparation.inputs
        self._gaps_matter = {item.column for item in inputs if isinstance(item.source, IsMissing)}
        self.declarations = [self._declaration(place, column) for place, column in enumerate(members)]
        self.inputs = []
        for place, item in enumerate(inputs):
            value = self._source(item.source, item.column, str(place))
            for number, step in enumerate(item.transforms):
                value = self._transformed(step, value, f"{place}_{number}")
            self.inputs.append((comment(item.name), self._call("bounded", value)))
        if matrix := model.preparation.matrix:
            self.functions.add("bounded")
            self._add_matrix_tables(matrix.offsets, matrix.weights)

    def _call(self, function: str, *arguments: object) -> str:
        self.functions.add(function)
        spelled = (self._tables.number(given) if isinstance(given, float) else str(given) for given in arguments)
        return f"{function}({', '.join(spelled)})"

    def _variable(self, column: str) -> str:
        return f"raw_{self._members[column]}"

    def _declaration(self, place: int, column: str) -> str:
        """A category becomes its place in a list of the known levels and then the words for a gap, or else -1."""
        value = f"row->{self._members[column]}"
        if column not in self._codes:
            real, numbers = self._tables.real, map(self._tables.number, gap_numbers(self._model, column))
            gaps = " || ".join(f"{value} == {number}" for number in numbers)
            return f"const {real} {self._variable(column)} = {f'{gaps} ? ({real})NAN : ' if gaps else ''}{value};"
        codes, (gap_words, spellings) = self._codes[column], self._words[column]
        words = [*codes, *(gap_words if column in self._gaps_matter else [""])]
        others = {text: codes[level] for text, level in spellings.items() if level in codes}
        code = self._call(
            "find", value, self._tables.texts(f"levels_{place}", [*words, *others]), len(words) + len(others)
        )
        if others:
            code = self._call(
                "respelled", code, len(words), self._tables.counts(f"same_{place}", [*others.values()], 32)
            )
        return f"const long {self._variable(column)} = {code};"

    def _source(self, step: Lookup | IsMissing | Impute, column: str, tag: str) -> str:
        value, codes, spelled = self._variable(column), self._codes.get(column), self._tables.number
        match step:
            case IsMissing():
                is_gap = f"isnan({value})" if codes is None else f"{value} >= {len(codes)}"
                return f"{is_gap} ? {spelled(1)} : {spelled(0)}"
            case Impute():
                return f"isnan({value}) ? {spelled(step.value)} : {value}"
            case Lookup() if len(step.values) == 1:
                [(level, number)] = step.values.items()
                return f"{value} == {self._codes[column][level]} ? {spelled(number)} : {spelled(step.default)}"
            case Lookup():
                numbers = [step.values.get(level, step.default) for level in self._codes[column]]
                table = self._tables.reals(f"numbers_{tag}", numbers)
                return self._call("lookup", value, table, len(numbers), step.default)

    def _transformed(self, step: Transform, value: str, tag: str) -> str:
        match step:
            case Affine():
                return self._call("affine", value, step.centre, step.scale, step.offset)
            case Log1p():
                return self._call("signed_log", value)
            case SoftClip():
                return self._call("soft_clip", value, step.limit)
            case Curve():
                points = self._tables.reals(f"points_{tag}", [step.x, step.y])
                return self._call("curve", value, points, len(step.x))

    def _add_matrix_tables(self, offsets: tuple[float, ...], weights: tuple[tuple[float, ...], ...]) -> None:
        """Without its zeros, of which a selection has little else."""
        reads = [[old for old, row in enumerate(weights) if row[new]] for new in range(len(offsets))]
        self._tables.counts("matrix_fan_in", list(map(len, reads)))
        self._tables.counts("matrix_sources", [old for sources in reads for old in sources])
        rows = ([offsets[new], *(weights[old][new] for old in sources)] for new, sources in enumerate(reads))
        self._tables.reals("matrix_weights", [number for row in rows for number in row])
