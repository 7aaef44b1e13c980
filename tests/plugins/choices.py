"""The options that the bundled components need, or that make them quick, and a small file for each reader."""

from tests.samples import QUICK, mixed_table

OPTIONS = {
    ("encoder", "mapping"): {"values": {"red": 0, "green": 1, "blue": 2}},
    ("splitter", "kfold"): {"k": 3},
    ("splitter", "grouped"): {"column": "batch", "k": 3},
    ("splitter", "predefined"): {"column": "batch"},
    ("model", "evolved"): QUICK,
    ("model", "random_search"): QUICK | {"teacher": "linear"},
    ("model", "mlp"): {"epochs": 20},
    ("model", "boosted_trees"): {"trees": 3},
    ("model", "random_forest"): {"trees": 3},
}


def write_sample(folder, reader):
    table = mixed_table(60)[["x", "y", "ring"]]
    path = folder / f"sample.{'xlsx' if reader == 'excel' else reader}"
    if reader == "arff":
        header = "@relation sample\n@attribute x numeric\n@attribute y numeric\n@attribute ring {no,yes}\n@data\n"
        path.write_text(header + table.to_csv(index=False, header=False))
    else:
        getattr(table, f"to_{reader}")(path, index=False)
    return path


def experiment_with(kind, choice, path, target="ring", **data):
    """A tiny experiment in which a component of this kind takes part."""
    experiment = {"data": {"path": path, "target": target, **data}, "splitter": "holdout", "final": False}
    model = {"use": "kmeans"} if data.get("task") == "clustering" else {"use": "mlp", "epochs": 5}
    if kind == "reader":
        experiment["data"]["reader"] = choice
    elif kind in ("metric", "feature"):
        experiment[f"{kind}s"] = [choice]
    elif kind in ("activation", "loss", "optimizer"):
        model[kind] = choice
    elif kind == "model":
        model = choice
    elif kind in ("encoder", "normalizer", "reducer", "splitter"):
        experiment[kind] = choice
    else:
        model = {"use": "evolved", **QUICK, "generations": 2, "epochs": 5, "teacher": "linear", kind: choice}
    return experiment | {"models": {"tried": model}}
