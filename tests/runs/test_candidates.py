"""A run keeps every candidate on record, and the networks that its strategy kept."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evoframe
from evoframe.records import CandidateRecord, ModelRecord, SearchRecord
from evoframe.store.candidate_files import candidates_bytes, candidates_of, read_candidates
from tests.samples import mixed_table

TABLE = mixed_table(80)[["x", "y", "amount"]]
SMALL = {"teacher": False, "population": 5, "generations": 4, "epochs": 5, "hidden": 4}


def run_into(folder, **options):
    models = {"evolved": SMALL | options, "mean": {}}
    experiment = {"data": {"frame": TABLE, "target": "amount"}, "splitter": "holdout", "models": models}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("evoframe.report.write_report", lambda *_: None)
        return evoframe.run({"experiments": {"one": experiment}}, out=folder, workers=1)


@pytest.fixture(scope="module")
def elites(tmp_path_factory):
    return run_into(tmp_path_factory.mktemp("elites"), strategy="map_elites")


@pytest.fixture(scope="module")
def search():
    return evoframe.Search(TABLE[["x", "y"]], TABLE.amount, strategy="map_elites", **SMALL).run()


def test_the_final_search_has_the_record_of_a_stepped_one(elites, search):
    search.model()  # This chooses the winner.
    frame = evoframe.open_run(elites.folder).candidates("one", "evolved")
    assert frame.search.unique().tolist() == elites.history.search.unique().tolist() == ["1", "final"]
    final = frame[frame.search == "final"].drop(columns="search").reset_index(drop=True)
    pd.testing.assert_frame_equal(final, search.candidates, check_exact=True)
    assert frame.groupby("search").winner.sum().tolist() == [1, 1]
    assert pickle.loads(pickle.dumps(elites)).candidates("one", "evolved").equals(frame)


def test_the_kept_networks_are_saved_as_they_were_judged(elites, search):
    kept = elites.candidates("one", "evolved").query("search == 'final' and kept")
    assert len(kept) > 1
    assert {*kept.id} == {int(file.stem) for file in elites.folder.glob("models/one/evolved.kept/*")}
    for candidate in search.kept:
        model = elites.model("one", "evolved", candidate=np.int64(candidate.id))
        assert np.array_equal(model.network.weights, candidate.network.weights)
        assert np.isfinite(model.predict(TABLE).prediction).all()
    for wrong in (999, "3", [3], True):
        with pytest.raises(evoframe.UsageError, match=rf"did not keep the candidate .* It kept {kept.id.min()}, "):
            elites.model("one", "evolved", candidate=wrong)


def test_a_replayed_design_has_its_record_and_a_new_one_displaces_it(elites, tmp_path):
    folder, before = shutil.copytree(elites.folder, tmp_path / "run"), elites.candidates("one", "evolved")
    shutil.rmtree(folder / "candidates")
    with pytest.raises(evoframe.UsageError, match="is missing"):
        evoframe.open_run(folder).candidates("one", "evolved")
    replayed = run_into(folder, strategy="map_elites")
    assert replayed.to_dict()["run"]["trainings_computed"] == 0
    assert not run_into(folder).candidates("one", "evolved").kept.any()
    assert not (folder / "models/one/evolved.kept").exists()
    assert replayed.candidates("one", "evolved").equals(before)
    assert replayed.model("one", "evolved", candidate=before.query("kept").id.iloc[-1]).network.connections


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_model_without_a_record_says_why(elites):
    with pytest.raises(evoframe.UsageError, match="does not search"):
        elites.candidates("one", "mean")
    old = evoframe.open_run(Path(__file__).with_name("format_2"))
    experiment, label = old.history.loc[0, ["experiment", "model"]]
    model = old._record.experiments[experiment].models[label]
    del vars(model)["candidates"], vars(model.final)["kept"], vars(old)["_files"]  # as that version pickled them
    with pytest.raises(evoframe.UsageError, match="earlier version"):
        pickle.loads(pickle.dumps(old)).candidates(experiment, label)


def test_any_name_and_number_comes_back_and_a_damaged_file_is_refused(tmp_path):
    names = ["=1+1", "-x", "'quoted", "two words", "a\nb", "%20", "NA", "007", 'say "é", twice']
    records = [
        CandidateRecord(i, (i, 12), (name, "cut"), 1, 0.1 + 0.2, None, 3, 1, False) for i, name in enumerate(names)
    ]
    records.append(CandidateRecord(9, (), (), 2, None, -1e-300, 3, 1, True))
    model = ModelRecord.model_construct(searches=[SearchRecord(candidates=10)], final=None)
    (file := tmp_path / "record.csv").write_bytes(content := candidates_bytes({"1": records}))
    assert b",=" not in content
    pd.testing.assert_frame_equal(read_candidates(file, model).iloc[:, 1:], candidates_of(records), check_exact=True)
    for damaged in (b"", content[:-9], content[: content.index(b"1,9,")], content.replace(b"depth", b"deep")):
        file.write_bytes(damaged)
        with pytest.raises(evoframe.UsageError, match="is damaged"):
            read_candidates(file, model)
