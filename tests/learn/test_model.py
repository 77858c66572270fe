import json
import pickle
import runpy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from learn.cohorts import dataset, findings, proportional
from safetensors.numpy import save

from kinegrade.core.dataset import Input
from kinegrade.core.errors import Refusal, UsageError
from kinegrade.core.scale import UPDRS
from kinegrade.io.model_file import read_model_file, write_model_file
from kinegrade.learn.model import UNCHECKED, Card, Model
from kinegrade.learn.registry import METHODS
from kinegrade.learn.training import Recipe, fit_model

ROOT = Path(__file__).parents[2]
STARTER = ROOT / "src/kinegrade/exams/tapping/starter.kgmodel"
# `toy_model("blend")`, as first saved. Never regenerate it.
VERSION_1 = Path(__file__).with_name("version_1.kgmodel")


def toy_model(method="ordinal-logistic"):
    """Grades rise with the log of size, and the other measure follows it closely."""
    log_size = np.linspace(0, 3, 60)
    cohort = dataset(
        np.c_[np.exp(log_size), log_size + 0.1 * np.cos(np.arange(60))],
        np.digitize(log_size + 0.4 * np.sin(np.arange(60)), [0.75, 1.5, 2.25]),
        [Input("size_cm", "size", "cm", log=True), "echo"],
        per_subject=2,
        exam="tapping",
    )
    card = Card("Toy", True, "Simulated.", {"Tested by": "nothing"}, "Median.", ("Made up.",))
    return replace(fit_model(cohort, Recipe(method)), label="toy", card=card)


@pytest.fixture(scope="module")
def model():
    return toy_model()


@pytest.mark.parametrize(("log_size", "expected"), [(0.2, 0), (1.1, 1), (1.9, 2), (2.8, 3)])
def test_grades_findings(model, log_size, expected):
    grade = model.grade(findings(size_cm=np.exp(log_size), echo=log_size, other=None))
    assert grade.range[0] <= grade.value == expected <= grade.range[1]
    assert list(grade.probabilities) == [0, 1, 2, 3, 4]
    assert (grade.model, grade.cautions) == (model.name, ())
    assert json.dumps([grade.value, grade.range, grade.probabilities])


@pytest.mark.parametrize("method", METHODS)
def test_grades_without_a_minor_measure_and_not_without_a_major_one(method):
    model = fit_model(dataset(*proportional(300, noise_columns=1), exam="gait"), Recipe(method))
    grade = model.grade(findings(x0=1.5, x1=0, x2=None))
    assert grade.value >= 3
    with pytest.raises(Refusal, match=r"relies on .* give: x0\."):
        model.grade(findings(x0=np.nan, x1=0, x2=0))


def test_a_measure_may_be_lacking_where_another_tells_the_same():
    values, grades = proportional(600)
    speeds = values[:, :1] * [1, 0.85]  # in leg lengths and, given a height, in metres
    model = fit_model(dataset(speeds, grades, exam="gait"), Recipe("ordinal-logistic"))
    without, whole = model.grade(findings(x0=1.5)), model.grade(findings(x0=1.5, x1=1.275))
    assert without.probabilities == pytest.approx(
        whole.probabilities, abs=0.05
    )  # the estimate is shrunk a little
    with pytest.raises(Refusal):
        model.grade(findings())


def test_a_measure_may_be_lacking_where_training_recordings_lacked_it():
    values, grades = proportional(2000)
    with pytest.raises(Refusal, match="x1"):
        fit_model(dataset(values, grades, exam="gait"), Recipe("ordinal-logistic")).grade(findings(x0=2))
    values[::3, 1] = np.nan
    grade = fit_model(dataset(values, grades, exam="gait"), Recipe("ordinal-logistic")).grade(findings(x0=2))
    assert grade.value == 4
    assert grade.cautions == ("The model estimated what this recording does not give: x1.",)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (findings("m", size_cm=3, echo=1), "trained on video, and this recording is motion capture"),
        (findings(view="frontal", size_cm=3, echo=1), "the side view, and this is the frontal view"),
    ],
)
def test_refuses_another_view_or_source(model, given, cause):
    with pytest.raises(Refusal, match=cause):
        model.grade(given)


def test_a_model_from_a_table_grades_an_exam_only_by_its_measures_and_says_what_it_cannot_check():
    model = fit_model(dataset(*proportional()), Recipe("ordinal-logistic"))
    with pytest.raises(UsageError, match=r"reads x1, which the gait exam does not measure.*--features"):
        model.check_exam("gait", ["x0"])
    model.check_exam("gait", ["x0", "x1"])
    assert model.grade(findings(x0=0, x1=0)).cautions == (UNCHECKED,)


def test_rows_are_read_by_name_and_graded_as_findings_are(model):
    rows = dataset(
        np.array([[1.1, 9, 3], [np.nan, 9, np.nan]]), [0, 0], ["echo", "other", "size_cm"], exam="tapping"
    )
    graded, refused = model.grade_rows(rows)
    alone = model.grade(findings(size_cm=3, echo=1.1))
    assert (graded.value, graded.range) == (alone.value, alone.range)
    assert graded.probabilities == pytest.approx(alone.probabilities)
    assert isinstance(refused, Refusal)
    with pytest.raises(UsageError, match="reads size_cm, echo, which these data lack"):
        model.predict(dataset(*proportional()))


@pytest.mark.parametrize("method", METHODS)
def test_says_which_measures_moved_the_grade_and_which_way(method):
    model = fit_model(dataset(*proportional(400, noise_columns=2), exam="gait"), Recipe(method))
    first, second, *_ = model.grade(findings(x0=1.5, x1=1.5, x2=1.5, x3=1.5)).influences
    assert (first.input.name, first.value, second.input.name) == ("x0", 1.5, "x1")
    assert first.log_odds == pytest.approx(1.5 * 1.5, abs=0.6)
    assert second.log_odds == pytest.approx(-0.5 * 1.5, abs=0.4)


def test_ordinal_logistic_influences_add_up_to_the_change_in_log_odds(model):
    typical = dict(zip(["size_cm", "echo"], model.extent.typical, strict=True))
    usual, ours = model.grade(findings(**typical)), model.grade(findings(size_cm=12, echo=2))
    before, after = (np.log(1 / grade.probabilities[0] - 1) for grade in (usual, ours))
    assert sum(each.log_odds for each in ours.influences) == pytest.approx(after - before)
    assert usual.influences == ()


@pytest.mark.parametrize(
    ("given", "caution"),
    [
        (findings(size_cm=50, echo=2.5), "size, 50 cm, is above that of every recording"),
        (findings(size_cm=0, echo=0.2), "(1 to 20.1 cm)"),
        (findings(size_cm=1.5, echo=2.8), "mix of measures is more unusual"),
    ],
)
def test_says_how_a_recording_is_outside_the_training_data(model, given, caution):
    grade = model.grade(given)
    assert [caution in sentence for sentence in grade.cautions] == [True]
    assert sum(grade.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_is_the_same_model(method, tmp_path):
    model = toy_model(method)
    model.save(tmp_path / "a.kgmodel")
    loaded = Model.load(tmp_path / "a.kgmodel")
    loaded.save(tmp_path / "b.kgmodel")
    assert (tmp_path / "a.kgmodel").read_bytes() == (tmp_path / "b.kgmodel").read_bytes()
    assert (loaded.card, loaded.scale, loaded.exam) == (model.card, UPDRS, "tapping")
    again, first = (each.grade(findings(size_cm=3, echo=2)) for each in (loaded, model))
    assert (again.model, again.range, again.cautions) == (first.model, first.range, first.cautions)
    assert again.probabilities == pytest.approx(first.probabilities, abs=1e-12)
    assert replace(model, views=("frontal",)).name != model.name


def test_a_version_1_file_keeps_its_name_and_its_answers():
    grade = Model.load(VERSION_1).grade(findings(size_cm=3, echo=1.1))
    assert (grade.model, grade.value, grade.range) == ("toy-a1388f5f", 1, (1, 1))
    assert grade.probabilities[1] == pytest.approx(0.769404, abs=1e-6)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda good: b"",
        lambda good: good[:-9],
        lambda good: good[:-1] + bytes([good[-1] ^ 1]),
        lambda good: good.replace(b"Simulated", b"Validated"),
        lambda good: pickle.dumps({"weights": [1, 2]}),
        lambda good: save({"weight": np.ones(2)}),
        lambda good: save({"weight": np.ones(2)}, {"kinegrade": "[]"}),
    ],
    ids=["empty", "cut short", "one bit", "edited card", "pickle", "foreign", "foreign metadata"],
)
def test_a_damaged_or_foreign_file_is_refused(spoil, tmp_path):
    (tmp_path / "bad").write_bytes(spoil(VERSION_1.read_bytes()))
    with pytest.raises(UsageError, match="bad is damaged or is not a kinegrade model"):
        Model.load(tmp_path / "bad")


def test_a_newer_or_absent_file_is_named_as_such(tmp_path):
    path = tmp_path / "new.kgmodel"
    with pytest.raises(UsageError, match="no model file"):
        Model.load(path)
    path.write_bytes(save({}, {"kinegrade": '{"format_version": 2}'}))
    with pytest.raises(UsageError, match=r"format 2.*Upgrade"):
        Model.load(path)
    contents = read_model_file(VERSION_1)
    write_model_file(replace(contents, about=contents.about | {"method": "oracle"}), path)
    with pytest.raises(UsageError, match=r"'oracle'.*Upgrade"):
        Model.load(path)


def test_an_svm_loads_and_predicts_without_heavy_libraries():
    code = (
        "import sys, pathlib, numpy, kinegrade;"
        "kinegrade.Model.load(pathlib.Path(sys.argv[1])).method.predict_proba(numpy.ones((1, 2)));"
        "print({'sklearn', 'scipy.optimize'} & set(sys.modules))"
    )
    assert "support vector" in Model.load(VERSION_1).method.describe([])
    assert subprocess.check_output([sys.executable, "-c", code, VERSION_1], text=True).strip() == "set()"


def test_the_starter_matches_an_independent_fit():
    expected = {
        "scaling.knots": [[2.0967, 0.0373, -1.7950, 0.0402], [4.1926, 0.4947, -0.6382, 0.6975]],
        "odds.weights": [-1.1256, 0.0364, 0.4370, 0.5496],
        "odds.thresholds": [-1.7129, 0.4176, 2.6049, 5.6145],
    }
    arrays = Model.load(STARTER).method.to_arrays()
    for name, array in expected.items():
        np.testing.assert_allclose(arrays[name], array, atol=1e-4, rtol=0)


def test_the_starter_grades_small_slow_uneven_taps_worse():
    starter = Model.load(STARTER)
    names = ["park_amplitude_deg", "park_amplitude_cv", "park_period_s", "park_period_cv"]
    brisk, poor = (
        starter.grade(findings(**dict(zip(names, values, strict=True))))
        for values in ([55, 0.08, 0.22, 0.08], [10, 0.35, 0.45, 0.5])
    )
    assert (brisk.value, poor.value, brisk.cautions, poor.cautions) == (0, 3, (), ())
    assert starter.card.experimental
    assert "another clinic" in starter.card.limits[0]


def test_the_shipped_starter_equals_a_refit(data):
    refit = runpy.run_path(str(ROOT / "scripts/fit_tapping_starter.py"))["fit_starter"](data / "tapping/park")
    shipped = Model.load(STARTER)
    assert (refit.card, refit.inputs) == (shipped.card, shipped.inputs)
    assert refit.decision.range_cut == pytest.approx(shipped.decision.range_cut)
    rows = dataset(np.linspace(shipped.extent.low, shipped.extent.high, 9), [0] * 9, shipped.inputs)
    np.testing.assert_allclose(
        refit.predict(rows).probabilities, shipped.predict(rows).probabilities, atol=1e-9
    )
    np.testing.assert_allclose(refit.extent.importance, shipped.extent.importance)
