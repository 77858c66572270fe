"""How to load a cohort for a model that is already fitted."""

from kinegrade.core.errors import UsageError
from kinegrade.io.grades import Coding
from kinegrade.learn.model import Model
from kinegrade.workflows.dataset import Sources


def sources_for(model: Model, given: Sources) -> Sources:
    """The exam, covariates and scale come from the model, unless the call names them."""
    sources = given.copy()
    sources["exam"] = given.get("exam") or (None if given.get("features") else model.exam)
    sources["predictors"] = model.covariates
    scale = given.get("scale")
    if name := sources["exam"]:
        from kinegrade.exams.registry import exam_named  # a features table needs none of the exams

        exam = exam_named(name)
        model.check_exam(exam.name, [*(measure.name for measure in exam.measures), *model.covariates])
        if given.get("merge"):
            scale = scale or exam.scale
    elif not given.get("features") and len(model.covariates) < len(model.inputs):
        raise UsageError("The model was trained on a features table. Give the same columns with --features.")
    if given.get("merge") and not scale:
        raise UsageError("With --model and --merge, give the --scale that the grades have before merging.")
    sources["scale"] = scale or model.scale
    ours = Coding.of(scale or model.scale, given.get("merge") or ()).scale
    if ours.grades != model.scale.grades:
        raise UsageError(
            f"The model gives the grades {', '.join(model.scale.labels)}, and the cohort's scale has "
            f"{', '.join(ours.labels)}. Leave out --scale, or use --merge to make them the same."
        )
    return sources
