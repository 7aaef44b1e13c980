import pytest

RING = 'data = { path = "table.csv", target = "ring" }'


@pytest.mark.parametrize(
    ("data", "models", "headline"),
    [
        ('target = "ring"', ["evolved", "majority", "linear"], "log_loss"),
        ('target = "amount"', ["evolved", "mean", "linear"], "rmse"),
        ("", ["kohonen"], "quantization_error"),
    ],
)
def test_only_data_is_required(settings, data, models, headline):
    found = settings(f'[experiments.a.data]\npath = "table.csv"\n{data}')["a"]
    assert (list(found["models"]), found["metrics"][0]["use"]) == (models, headline)
    assert found["splitter"] == {"use": "kfold", "k": 10, "duplicates": "copies"}
    assert (found["seed"], found["repeats"], found["final"]) == (0, 1, True)


def test_tables_merge_and_lists_replace(settings):
    found = settings("""
        [defaults]
        data = { path = "table.csv", drop = ["x"] }
        metrics = ["f1", "accuracy"]
        normalizer = "min_max"
        splitter = { use = "kfold", k = 3 }
        models.mlp = { hidden = [4, 4], epochs = 7 }
        [experiments.a]
        data = { target = "ring", drop = ["y"] }
        metrics = ["roc_auc"]
        normalizer = { low = -1 }
        splitter = { duplicates = "together" }
        models = { mlp = { hidden = [2] }, linear = {} }
    """)["a"]
    assert (found["data"]["path"], found["data"]["drop"]) == ("table.csv", ["y"])
    assert found["metrics"] == [{"use": "roc_auc"}]
    assert found["splitter"] == {"use": "kfold", "k": 3, "duplicates": "together"}
    assert list(found["models"]) == ["mlp", "linear"]
    assert (found["models"]["mlp"]["hidden"], found["models"]["mlp"]["epochs"]) == ([2], 7)
    assert found["models"]["linear"]["normalizer"] == {"use": "min_max", "low": -1, "high": 1}


def test_another_use_replaces_the_default_unmerged(settings):
    found = settings(f"""
        defaults = {{ splitter = {{ use = "kfold", k = 3 }}, models.mlp = {{ hidden = [4] }} }}
        experiments.a = {{ {RING}, splitter = {{ use = "holdout" }}, models.mlp = {{ use = "linear" }} }}
    """)["a"]
    assert (found["splitter"]["use"], found["models"]["mlp"]["use"]) == ("holdout", "linear")


def test_an_experiments_own_value_beats_a_default_grid(settings):
    found = settings(f"""
        defaults.models.mlp.grid = {{ epochs = [1, 2] }}
        experiments.a = {{ {RING} }}
        experiments.b = {{ {RING}, models.mlp.epochs = 9 }}
    """)
    assert list(found["a"]["models"]) == ["mlp-epochs=1", "mlp-epochs=2"]
    assert {label: model["epochs"] for label, model in found["b"]["models"].items()} == {"mlp": 9}


def test_a_grid_makes_a_labelled_model_of_each_combination(settings):
    models = settings(f"""
        [experiments.a]
        {RING}
        baseline = "mlp-hidden=[2,3]-encoder=binary"
        models.mlp.epochs = 5
        models.mlp.grid = {{ hidden = [[2, 3], 4], encoder = ["binary", {{ use = "one_hot", max_levels = 2 }}] }}
    """)["a"]["models"]
    assert {label: (m["hidden"], m["encoder"]["use"], m["epochs"]) for label, m in models.items()} == {
        "mlp-hidden=[2,3]-encoder=binary": ([2, 3], "binary", 5),
        "mlp-hidden=[2,3]-encoder=one_hot(max_levels=2)": ([2, 3], "one_hot", 5),
        "mlp-hidden=4-encoder=binary": ([4], "binary", 5),
        "mlp-hidden=4-encoder=one_hot(max_levels=2)": ([4], "one_hot", 5),
    }


def test_a_model_can_switch_the_reducer_off(settings):
    text = (
        f'[experiments.a]\n{RING}\nreducer = "pca"\nmodels.linear.grid.reducer = ["none", "select"]\nmodels.mlp = {{}}'
    )
    reducers = [model["reducer"] for model in settings(text)["a"]["models"].values()]
    assert [reducer and reducer["use"] for reducer in reducers] == [None, "select", "pca"]


def test_a_reducer_gets_one_input_for_each_number_unless_told(settings):
    text = f'[experiments.a]\n{RING}\nreducer = "select"\nmodels.evolved = {{}}'
    assert settings(text)["a"]["models"]["evolved"]["normalizer"]["use"] == "robust"
    assert settings(text + '\nnormalizer = "bins"')["a"]["models"]["evolved"]["normalizer"]["use"] == "bins"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_file_may_be_saved_by_any_editor(settings, encoding):
    assert list(settings(f'[experiments."größe"]\r\n{RING}\r\n', encoding)) == ["größe"]
