"""Every method, by name. A new one is a line here."""

from kinegrade.learn.auto import Auto
from kinegrade.learn.method import Method
from kinegrade.learn.ordinal_logistic import OrdinalLogistic
from kinegrade.learn.tuned import Blend, Svm

METHODS: dict[str, type[Method]] = {
    Auto.name: Auto,
    Blend.name: Blend,
    OrdinalLogistic.name: OrdinalLogistic,
    Svm.name: Svm,
}
