"""Every method, by name. A new one is a line here."""

from kinegrade.learn.method import Method
from kinegrade.learn.ordinal_logistic import OrdinalLogistic

METHODS: dict[str, type[Method]] = {
    OrdinalLogistic.name: OrdinalLogistic,
}
