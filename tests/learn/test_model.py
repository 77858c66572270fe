import json
import pickle
import runpy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save

from kinegrade.core.errors import Refusal, UsageError
from kinegrade.core.findings import Findings
from kinegrade.core.motion import Motion
from kinegrade.core.scale import UPDRS
from kinegrade.core.skeleton import MEDIAPIPE_HAND
from kinegrade.io.model_file import read_model_file, write_model_file
from kinegrade.learn.inputs import Input
from kinegrade.learn.model import Card, Model
from kinegrade.learn.ordinal_logistic import OrdinalLogistic

ROOT = Path(__file__).parents[2]
STARTER = ROOT / "src/kinegrade/exams/tapping/starter.kgmodel"
VERSION_1 = Path(__file__).with_name(
    "version_1.kgmodel"
)  # `toy_model()`, as first saved: never regenerate it


def toy_model():
    """Grades rise with the log of size, and the other measure follows it closely."""
    log_size = np.linspace(0, 3, 60)
    return Model.fit(
        OrdinalLogistic(UPDRS),
        np.c_[np.exp(log_size), log_size + 0.1 * np.cos(np.arange(60))],
        np.digitize(log_size + 0.4 * np.sin(np.arange(60)), [0.75, 1.5, 2.25]),
        np.arange(60) // 2,
        label="toy",
        exam="tapping",
        units="px",
        inputs=[Input("size_cm", "size", "cm", log=True), Input("echo", "echo")],
        card=Card("Toy", True, "Simulated.", {"Tested by": "nothing"}, "Median.", ("Made up.",)),
    )


def findings(units="px", **measures):
    motion = Motion(np.zeros(1), np.zeros((1, 21, 2)), np.ones((1, 21)), MEDIAPIPE_HAND, units)
    return Findings(motion, measures, (), (), ())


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


def test_refuses_findings_that_lack_a_measure(model):
    with pytest.raises(Refusal, match=r"give: size \(size_cm\)\."):
        model.grade(findings(size_cm=None, echo=1))
    with pytest.raises(Refusal, match=r"size_cm.*echo"):
        model.grade(findings(size_cm=np.nan))


@pytest.mark.parametrize(
    ("given", "caution"),
    [
        (findings(size_cm=50, echo=2.5), "size, 50 cm, is above that of every recording"),
        (findings(size_cm=0, echo=0.2), "(1 to 20.1 cm)"),
        (findings(size_cm=1.5, echo=2.8), "mix of measures is more unusual"),
        (findings("m", size_cm=np.e, echo=1), "this recording has keypoints in metres"),
    ],
)
def test_says_how_a_recording_is_outside_the_training_data(model, given, caution):
    grade = model.grade(given)
    assert [caution in sentence for sentence in grade.cautions] == [True]
    assert sum(grade.probabilities.values()) == pytest.approx(1)


def test_a_saved_model_is_the_same_model(model, tmp_path):
    model.save(tmp_path / "a.kgmodel")
    loaded = Model.load(tmp_path / "a.kgmodel")
    loaded.save(tmp_path / "b.kgmodel")
    assert (tmp_path / "a.kgmodel").read_bytes() == (tmp_path / "b.kgmodel").read_bytes()
    assert (loaded.card, loaded.scale, loaded.exam) == (model.card, UPDRS, "tapping")
    assert loaded.grade(findings(size_cm=3, echo=2)) == model.grade(findings(size_cm=3, echo=2))
    assert replace(model, range_cut=0.01).name != model.name


def test_a_version_1_file_keeps_its_name_and_its_answers():
    grade = Model.load(VERSION_1).grade(findings(size_cm=3, echo=1.1))
    assert (grade.model, grade.value, grade.range) == ("toy-7a5c30a1", 1, (1, 1))
    assert grade.probabilities[1] == pytest.approx(0.555872, abs=1e-6)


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


def test_loading_a_model_imports_no_heavy_library():
    code = "import sys, kinegrade.learn.model; print({'sklearn', 'scipy.optimize'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_starter_matches_an_independent_fit():
    expected = {
        "low": [2.0967, 0.0373, -1.7950, 0.0402],
        "high": [4.1926, 0.4947, -0.6382, 0.6975],
        "mean": [3.2925, 0.1785, -1.3258, 0.1898],
        "sd": [0.4201, 0.0927, 0.2217, 0.1441],
        "weights": [-1.1256, 0.0364, 0.4370, 0.5496],
        "thresholds": [-1.7129, 0.4176, 2.6049, 5.6145],
    }
    for name, array in Model.load(STARTER).method.to_arrays().items():
        np.testing.assert_allclose(array, expected[name], atol=1e-4, rtol=0)


def test_the_starter_grades_small_slow_uneven_taps_worse():
    starter = Model.load(STARTER)
    names = ["park_amplitude_deg", "park_amplitude_cv", "park_period_s", "park_period_cv"]
    brisk, poor = (
        starter.grade(findings(**dict(zip(names, values, strict=True))))
        for values in ([55, 0.08, 0.22, 0.08], [10, 0.35, 0.45, 0.5])
    )
    assert (brisk.value, poor.value, brisk.cautions, poor.cautions) == (0, 3, (), ())
    assert starter.card.experimental


def test_the_shipped_starter_equals_a_refit(data):
    refit = runpy.run_path(str(ROOT / "scripts/fit_tapping_starter.py"))["fit_starter"](data / "tapping/park")
    shipped = Model.load(STARTER)
    assert (refit.card, refit.inputs) == (shipped.card, shipped.inputs)
    assert refit.range_cut == pytest.approx(shipped.range_cut)
    for ours, theirs in ((refit.method, shipped.method), (refit.extent, shipped.extent)):
        for name, value in vars(theirs).items():
            assert getattr(ours, name) == pytest.approx(value, abs=1e-9)
