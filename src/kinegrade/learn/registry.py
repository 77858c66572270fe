"""Every method, by name. A new one is a line here."""

from kinegrade.learn.method import Method
from kinegrade.learn.ordinal_logistic import OrdinalLogistic
from kinegrade.learn.tuned import Auto, Svm

METHODS: dict[str, type[Method]] = {
    Auto.name: Auto,
    OrdinalLogistic.name: OrdinalLogistic,
    Svm.name: Svm,
}
