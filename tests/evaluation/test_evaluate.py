"""`evaluate` as users call it."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from evaluation.cohorts import tables, written
from scipy import stats
from sklearn import metrics as peer
from workflows.command import run

import kinegrade
from kinegrade import UsageError

QUICK = {"method": "ordinal-logistic", "folds": 3}
FIXED_KEYS = {"accuracy", "balanced_accuracy", "macro_f1", "mae", "kappa", "qwk", "auroc"}


def strict(evaluation):
    return json.loads(json.dumps(evaluation.to_json(), allow_nan=False))


def command(folder, study, *more):
    options = written(folder, study)
    cohort = options.pop("cohort")
    return run("evaluate", cohort, *(f"--{k}={v}" for k, v in options.items()), "-o", folder / "out", *more)


def test_the_json_lines_agree_with_the_tables(tmp_path):
    methods = ["ordinal-logistic", "ordinal-logistic:penalty=500"]
    done = command(tmp_path, tables(), *(f"--method={each}" for each in methods), "--folds=4", "--json")
    assert done.returncode == 0, done.stderr
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(line["method"], line["n"], line["refused"]) for line in lines] == [(m, 80, 0) for m in methods]

    predictions, metrics = (pd.read_csv(tmp_path / f"out/{name}.csv") for name in ("predictions", "metrics"))
    errors = []
    for line in lines:
        assert line["metrics"].keys() >= FIXED_KEYS
        assert all(each.keys() == {"value", "low", "high"} for each in line["metrics"].values())
        assert line["metrics"]["recall_4"] == {"value": None, "low": None, "high": None}
        rows = predictions[predictions["method"] == line["method"]]
        f1 = peer.f1_score(rows["true_grade"], rows["grade"], average="macro")
        assert line["metrics"]["macro_f1"]["value"] == pytest.approx(f1)
        mae = metrics.set_index(["method", "metric"]).loc[(line["method"], "mae")]
        assert mae[["value", "constant", "training"]].tolist() == pytest.approx(
            [line[key]["mae"]["value"] for key in ("metrics", "constant", "training")]
        )
        errors.append((rows["true_grade"] - rows["grade"]).abs().groupby(rows["subject"]).mean())
    assert (predictions.groupby("subject")["fold"].nunique() == 1).all()  # in both methods
    assert lines[0]["chance_p"] < 0.001
    assert lines[1]["versus"]["mae_difference"] == pytest.approx((errors[1] - errors[0]).mean())
    assert lines[1]["versus"]["p"] == pytest.approx(stats.wilcoxon(*errors).pvalue, abs=0.01)


def test_a_refusal_is_counted_and_exits_1(tmp_path):
    study = tables()
    study["features"].loc[6, ["a", "b", "c"]] = np.nan
    done = command(tmp_path, study, "--method=ordinal-logistic", "--folds=3")
    assert done.returncode == 1
    assert done.stderr.startswith("r6: Refused.")
    for text in ("79 evaluated, 1 refused", "best constant", "on training data", "report.html"):
        assert text in done.stdout


def test_the_seed_settles_every_output(tmp_path):
    options = written(tmp_path, tables())
    outputs = []
    for seed in (1, 1, 2):
        kinegrade.evaluate(**options, **QUICK, seed=seed, output=tmp_path / "out")
        outputs.append([path.read_bytes() for path in sorted((tmp_path / "out").iterdir())])
    assert outputs[0] == outputs[1]
    assert all(a != b for a, b in zip(outputs[0], outputs[2], strict=True))


def test_shuffled_labels_score_at_chance(tmp_path):
    study = tables(subjects=120)
    study["cohort"]["grade"] = np.random.default_rng(0).permutation(np.arange(120) % 4).repeat(2)
    (result,) = kinegrade.evaluate(**written(tmp_path, study), folds=4, decide="frequency")
    assert result.chance_p > 0.05
    assert result.metrics["qwk"].low <= 0
    assert result.metrics["balanced_accuracy"].value == pytest.approx(0.25, abs=0.08)


def test_leaving_sites_out_scores_each_site(tmp_path):
    study = tables()
    study["cohort"].loc[0, "site"] = "south"
    options = written(tmp_path, study)
    (result,) = kinegrade.evaluate(**options, method="ordinal-logistic", split="site", by="Site")
    assert "several sites (1)" in result.split
    right = pd.Series(result.run.predictions.grades == study["cohort"]["grade"])
    by_site = right.groupby(study["cohort"]["site"]).mean()
    assert [each.value for each in result.subgroups] == list(by_site.index)
    assert [each.metrics["accuracy"].value for each in result.subgroups] == pytest.approx(list(by_site))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    options = written(tmp_path_factory.mktemp("training"), tables(seed=1))
    return kinegrade.train(**options | {"scale": "0,1,2,3", "ratings": None}, predictors=["age"], **QUICK)


def test_a_model_is_tested_unchanged_on_its_own_scale(model, tmp_path):
    options = written(tmp_path, tables())
    model.save(tmp_path / "m.kgmodel")
    inputs = {"cohort": options["cohort"], "features": options["features"], "model": tmp_path / "m.kgmodel"}
    (result,) = kinegrade.evaluate(**inputs, output=tmp_path)
    assert result.method == model.name
    assert result.run.predictions.grades.tolist() == kinegrade.predict(**inputs)["grade"].tolist()
    assert "recall_4" not in result.metrics
    assert strict(result)["training"]["mae"] == {"value": None}

    with pytest.raises(UsageError, match="The model gives the grades 0, 1, 2, 3, and"):
        kinegrade.evaluate(**options, model=model)
    (merged,) = kinegrade.evaluate(**options, model=model, merge="4=3")
    assert merged.metrics["mae"] == result.metrics["mae"]
    with pytest.raises(UsageError, match="Leave out --method"):
        kinegrade.evaluate(**inputs, method="svm")


def test_a_model_can_be_tested_on_one_recording(model, tmp_path):
    options = written(tmp_path, tables(subjects=1, repeats=1)) | {"scale": None, "ratings": None}
    (result,) = kinegrade.evaluate(**options, model=model, by="site", output=tmp_path)
    line = strict(result)
    assert (line["n"], line["chance_p"], line["metrics"]["auroc"]["value"]) == (1, None, None)


def test_a_model_is_tested_on_a_view_that_it_would_refuse(tmp_path):
    cohort = kinegrade.simulate(tmp_path / "study", exam="gait", subjects=6, sites=1, visits=1)
    model = replace(kinegrade.train(cohort, exam="gait", **QUICK), views=("frontal",))
    (result,) = kinegrade.evaluate(cohort, model=model, output=tmp_path / "out")
    assert strict(result)["n"] == len(pd.read_csv(cohort))
    page = result.report.read_text()
    assert "trained on the frontal view" in page
    assert "marked as simulated" in page


@pytest.mark.parametrize("method", ["auto", "svm", "ordinal-logistic"])
def test_awkward_cohorts_get_an_answer(method, tmp_path):
    """Perfect separation, a constant and an empty feature, and a grade that one subject has."""
    study = tables(subjects=13, signal=100)
    study["features"] = study["features"].assign(b=1.0, c=np.nan)
    study["cohort"].loc[24:, "grade"] = 4
    (result,) = kinegrade.evaluate(
        **written(tmp_path, study), method=method, split="subject", output=tmp_path
    )
    line = strict(result)
    assert line["metrics"]["recall_4"]["value"] == 0
    assert line["metrics"]["mae"]["value"] < line["constant"]["mae"]["value"]
    assert "fewer than 20 subjects" in line["cautions"][0]


@pytest.mark.parametrize(
    ("cohort", "options", "message"),
    [
        ({"subject": "only"}, {}, "at least two subjects"),
        ({"subject": ["p", "q", "r", "s"] * 20}, {"folds": 2}, "fold 1: Training takes at least 3 subjects"),
        ({"grade": 2}, {}, "Every recording has grade 2"),
        ({"grade": [1, 1] + [0] * 78}, {}, "learn from grade 0 alone, once it holds out subject s0"),
        ({"site": "one"}, {"split": "site"}, "at least two sites"),
        ({"site": ["", "x"] * 40}, {"split": "site"}, "site is blank for 40"),
        ({"site": ["X", "x"] * 40}, {"split": "site"}, "differ only in case"),
        ({}, {"split": "subject", "folds": 3}, "Leave out --folds"),
        ({}, {"split": "rows"}, "not a split"),
        ({}, {"folds": 1}, "at least two folds"),
        ({}, {"by": "sex"}, "no column 'sex'"),
        ({}, {"by": "recording"}, "80 different values"),
        ({}, {"covariates": "site"}, "For groups, use --by"),
        ({"age": np.inf}, {"covariates": "Age"}, "has a number beyond"),
        ({}, {"seed": -1}, "seed"),
        ({}, {"method": "forest"}, "no method 'forest'"),
    ],
)
def test_clear_errors(cohort, options, message, tmp_path):
    study = tables()
    study["cohort"] = study["cohort"].assign(**cohort)
    with pytest.raises(UsageError, match=message):
        kinegrade.evaluate(**written(tmp_path, study), **options, output=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_constant_features_are_a_clear_error(tmp_path):
    study = tables()
    study["features"] = study["features"].assign(a=1, b=2, c=np.nan)
    with pytest.raises(UsageError, match="constant"):
        kinegrade.evaluate(**written(tmp_path, study))


def test_a_mistyped_column_is_found_before_any_file_is_opened(tmp_path):
    options = written(tmp_path, {"cohort": tables()["cohort"].assign(path="absent.mp4")})
    with pytest.raises(UsageError, match="no column 'sight'"):
        kinegrade.evaluate(**options, exam="gait", by="sight")


def test_an_input_is_never_replaced(tmp_path):
    options = written(tmp_path, tables())
    options["features"] = options["features"].rename(tmp_path / "metrics.csv")
    with pytest.raises(UsageError, match="would replace an input"):
        kinegrade.evaluate(**options, output=tmp_path)


def test_real_tapping_beats_a_constant(data):
    park = data / "tapping/park"
    sources = {name: park / f"{name}.csv" for name in ("cohort", "features", "ratings")}
    (result,) = kinegrade.evaluate(**sources, scale="updrs", **QUICK)
    assert result.constant["mae"] == pytest.approx((0.761, 1), abs=0.001)
    assert result.metrics["mae"].high < result.constant["mae"].value
    assert result.metrics["coverage"].value == pytest.approx(0.9, abs=0.04)
