import pytest

RING = '[experiments.a]\ndata = { path = "table.csv", target = "ring" }\n'


def test_every_mistake_is_reported_at_once(mistakes):
    found = mistakes("""
        seed = true
        [defaults]
        normalizer = "minmax"
        [experiments.a]
        data = { path = "table.csv", target = "ring" }
        metrics = ["acuracy", "rmse"]
        repeat = 2
        columns.x = { normalizer = "z" }
        columns.y = { encoder = "ordinal" }
        columns.colour = { encoder = { use = "mapping", values = { red = 0 } } }
        models.mean = {}
        models.linear = {}
        [experiments.a.models.evolved]
        selection = "tornament"
        mutation = ["flip", { use = "add_unit", rate = 2 }]
        grid = { crossover = ["uniform", "one_pint"] }
        [experiments.b]
        data = { path = "absent.csv" }
        baseline = "lineal"
        models.linear = {}
    """)
    assert set(found) == {
        "seed",
        "defaults.normalizer",
        *(f"experiments.a.{key}" for key in ("metrics[0]", "metrics", "repeat")),
        *(f"experiments.a.columns.{key}" for key in ("x.normalizer", "y", "colour")),
        *(f"experiments.a.models.evolved.{key}" for key in ("selection", "mutation[1].rate", "grid.crossover[1]")),
        "experiments.a.models.mean",
        "experiments.b.data",
        "experiments.b.baseline",
    }
    assert found["experiments.a.models.evolved.selection"] == (
        'no selection is named "tornament". Did you mean "tournament"? Choices: lexicase, rank, roulette, tournament.'
    )


@pytest.mark.parametrize(
    ("line", "path", "words"),
    [
        ("repeats = 0", "repeats", "0 is not allowed: it should be greater than or equal to 1."),
        ("repeats = true", "repeats", "true is not allowed: it should be a number."),
        ('repeats = "3"', "repeats", '"3" is not allowed: it should be a number.'),
        ("repeats = 2.5", "repeats", "2.5 is not allowed: it should be a whole number."),
        ("repeats = { a = [1] }", "repeats", "{ a = [1] } is not allowed"),
        ("final = 1", "final", 'give true, false, or "tested"'),
        ('models = ["mlp"]', "models", '["mlp"] is not allowed: it should be a table.'),
        ("models.mlp = 3", "models.mlp", "a table of options or a name, not 3"),
        ("models.mlp.learning_rate = nan", "models.mlp.learning_rate", "nan is not allowed"),
        ('models.mlp.activation = "tan"', "models.mlp.activation", 'Did you mean "tanh"? Choices: abs, gaussian'),
        ("models.mlp.hiden = [2]", "models.mlp.hiden", 'Did you mean "hidden"?'),
        ("max_bytes = 500", "max_bytes", "as in `models.evolved.max_bytes`"),
        ('models.evolved.crossover = "mine"', "models.evolved.crossover", "list its file under `plugins`"),
        ("models.mlp.hidden = [2, 0]", "models.mlp.hidden[1]", "0 is not allowed"),
        ("models.mlp.grid = { epochs = 3 }", "models.mlp", "a list of values for each option"),
        ("models.mlp.grid = { epochs = [] }", "models.mlp", "not { epochs = [] }"),
        ("models.mlp.grid = { epochs = [1, 1] }", "models", '"mlp-epochs=1" is used twice'),
        ('models.mlp.grid = { encoder = ["hot"] }', "models.mlp.grid.encoder[0]", 'no encoder is named "hot"'),
        ('models = { a = "mlp", A = "mlp" }', "models", "letter case does not count"),
        ("models.mlp.class_weight = { maybe = 2 }", "models.mlp", "Choices: no, yes."),
        ('baseline = "mlp"', "baseline", "Choices: evolved, linear, majority."),
        ('metrics = ["f1", "f1"]', "metrics", '"f1" is listed twice'),
        ('metrics = "rmse"', "metrics", "is for regression, but the task is classification. Choices: accuracy,"),
        ('metrics = { use = "cost", matrix = { ill = { no = 5 } } }', "metrics", "Choices: no, yes."),
        ('splitter = "grouped"', "splitter", "`column` is required."),
        ('splitter = { use = "grouped", column = 1.5 }', "splitter.column", "be text in quotes or a whole number."),
        ('splitter = { use = "kfold", k = 151 }', "splitter", "151 parts cannot be cut from 150 rows"),
        ('normalizer = { use = "min_max", low = 2 }', "normalizer", "must be below `high`"),
        ('columns.ring = { encoder = "binary" }', "columns.ring", "is not an input: the target."),
        ('columns.color = { encoder = "binary" }', "columns.color", 'Did you mean "colour"?'),
        ("columns = { x = {}, X = {} }", "columns.X", "is listed twice"),
    ],
)
def test_a_mistake_names_its_key_its_value_and_the_choices(mistakes, line, path, words):
    ((found, message),) = mistakes(RING + line).items()
    assert found == f"experiments.a.{path}"
    assert words in message


def test_a_model_that_needs_a_target_says_that_there_is_none(command, write):
    file = write('experiments.a = { data.path = "table.csv", models.linear = {} }')
    assert "clustering, as `data` has no `target`" in command("run", file).err


def test_a_label_that_names_no_model_asks_for_use(command, write):
    assert 'needs `use` beside it, as in use = "mlp"' in command("run", write(RING + "models.small.hidden = [2]")).err


def test_a_bare_path_shows_the_form_of_data(mistakes):
    assert 'data = { path = "t.csv", target' in mistakes('experiments.a.data = "t.csv"')["experiments.a.data"]


def test_an_inherited_mistake_is_reported_once_where_it_is_written(mistakes):
    text = "defaults.models.mlp.epochs = 0\n" + RING + RING.replace(".a]", ".b]")
    assert list(mistakes(text)) == ["defaults.models.mlp.epochs"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "Add a table [experiments.NAME]"),
        ("[experiments.a]", "`data` is required."),
        ("seed = 0\nseed = ", "is not valid TOML: Invalid value (at end of document)"),
        ('[experiments.a]\ndata.path = "C:\\Users\\t.csv"', "backslashes in single quotes"),
        ('plugins = ["absent.py"]\n' + RING, "plugins[0]"),
    ],
)
def test_a_wrong_file_ends_with_status_2_and_writes_nothing(command, write, tmp_path, text, words):
    result = command("run", write(text), "--json")
    assert (result.status, result.out) == (2, "")
    assert words in result.err
    assert not (tmp_path / "runs").exists()
