"""What a model that was searched under `max_bytes` needs of a chip, besides its flash."""

from evoframe.networks.integer.network import RoundedNetwork
from evoframe.report.experiment_view import ExperimentView
from evoframe.tables.messages import counted


def chip_sentences(experiment: ExperimentView) -> list[str]:
    """Of the best such model, even where one in floats has won."""
    finals = {label: experiment.record.models[label].final for label in experiment.ranked}
    label = next((label for label, final in finals.items() if final and final.fit.bytes), None)
    if not (label and (saved := experiment.model(label)) and isinstance(saved.network, RoundedNetwork)):
        return []
    network = saved.network.integer
    flash, ram = network.footprint(saved.preparation, saved.target)
    needs = f"As c_int, {label} takes at most {flash:,} bytes of flash and {ram:,} of RAM."
    if stream := network.stream(saved.preparation):
        features, instructions = counted(len(stream.names), "feature"), stream.outline.instructions
        return [needs, f"That includes its {features}, which take about {instructions:,} instructions a sample."]
    return [needs, network.need_of_floats]
