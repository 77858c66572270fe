"""Consensus by models in which each rater has a confusion matrix, and the true grades are hidden.

`dawid_skene` leaves every entry free. `ordinal` gives a rater two numbers for each
threshold of the scale, and holds them near those of the other raters, so it needs far fewer ratings.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from kinegrade.core.arrays import Floats
from kinegrade.raters.panel import Panel

MAX_ROUNDS = 100
SETTLED = 1e-5  # Dawid-Skene stops when a round gains less log-likelihood than this for each rating
PSEUDO_COUNT = 0.01  # so that no single answer can rule a grade out

# The ordinal model's priors. docs/raters.md says how much they matter.
USUAL_LOG_ODDS = 2.0  # of answering on the right side of a threshold
SHARED_PENALTY, RATER_PENALTY = 2.0, 3.0
SHARES_POWER = 0.75  # the votes' shares are the prior on grades, flattened because errors blur them
CURVATURE = 0.03  # roughly what one rating adds to a weight's; it only sets the optimiser's units


class RaterModel(NamedTuple):
    probabilities: Floats  # (recordings, true grades)
    confusions: Floats  # (raters, true grades, given grades); each row sums to 1


def dawid_skene(panel: Panel) -> RaterModel:
    """By expectation-maximisation, from the shares of the votes."""
    answers = _Answers(panel)
    truth, last = panel.shares.T, -np.inf
    for _ in range(MAX_ROUNDS):
        counts = answers.tally(truth) + PSEUDO_COUNT
        confusions = counts / counts.sum(axis=1, keepdims=True)
        truth, likelihood = answers.infer(np.log(confusions), truth.sum(axis=1) + PSEUDO_COUNT)
        if abs(likelihood - last) < SETTLED * len(panel.step):
            break
        last = likelihood
    return RaterModel(truth.T, confusions.transpose(0, 2, 1))


def ordinal(panel: Panel) -> RaterModel:
    """The log-odds of answering s rather than s - 1 is one weight if the truth is s or more, another if not.

    A rater's weights are shared weights plus an offset. Both have Gaussian priors, and we find the mode.
    """
    from scipy.optimize import minimize  # slow to import

    answers, steps = _Answers(panel), panel.steps
    above = np.arange(steps) > np.arange(steps - 1)[:, None]
    # (weights, given x true): the cells of a matrix to which each weight adds
    cells = (above[:, :, None] & np.stack([~above, above])[:, :, None, :]).reshape(-1, steps**2).astype(float)
    usual = np.repeat([-USUAL_LOG_ODDS, USUAL_LOG_ODDS], steps - 1)
    prior = (panel.shares.sum(axis=0) + 1) ** SHARES_POWER
    # Row 0 of the unknowns is shared, and each further row is a rater's offset.
    rated = np.bincount(panel.rater, panel.weight)
    penalty = np.r_[SHARED_PENALTY, np.full(len(rated), RATER_PENALTY)][:, None]
    unit = (penalty + CURVATURE * np.r_[rated.sum(), rated][:, None]) ** -0.5

    def model(unknowns: Floats) -> tuple[Floats, Floats, Floats, float]:
        offsets = unknowns.reshape(len(unit), -1) * unit
        logits = ((usual + offsets[0] + offsets[1:]) @ cells).reshape(-1, steps, steps)
        odds = np.exp(logits)
        totals = odds.sum(axis=1, keepdims=True)
        return offsets, odds / totals, *answers.infer(logits - np.log(totals), prior)

    def loss(unknowns: Floats) -> tuple[float, Floats]:
        offsets, confusions, truth, likelihood = model(unknowns)
        counts = answers.tally(truth)
        pull = (counts - confusions * counts.sum(axis=1, keepdims=True)).reshape(len(rated), -1) @ cells.T
        slope = penalty * offsets - np.vstack([pull.sum(axis=0), pull])
        return (penalty * offsets**2).sum() / 2 - likelihood, (slope * unit).ravel()

    options = {"maxiter": MAX_ROUNDS, "maxcor": 5, "ftol": 1e-8}
    best = minimize(loss, np.zeros(len(unit) * len(cells)), jac=True, method="L-BFGS-B", options=options)
    _, confusions, truth, _ = model(best.x)
    return RaterModel(truth.T, confusions.transpose(0, 2, 1))


class _Answers:
    """Both halves of a round, each as one sparse product.

    Here truth is (true, recordings), which NumPy sums fastest, and matrices are (raters, given, true).
    """

    def __init__(self, panel: Panel) -> None:
        self.steps = panel.steps
        self.given = sparse.csr_array(
            (panel.weight, (panel.recording, panel.rater * self.steps + panel.step)),
            (len(panel.recordings), len(panel.raters) * self.steps),
        )
        self.transposed = self.given.T

    def tally(self, truth: Floats) -> Floats:
        """How often each rater is expected to have given each grade for each true one."""
        return (self.transposed @ truth.T).reshape(-1, self.steps, self.steps)

    def infer(self, log_confusions: Floats, prior: Floats) -> tuple[Floats, float]:
        """The probability of each true grade, and the log-likelihood of the answers."""
        joint = (self.given @ log_confusions.reshape(-1, self.steps)).T.copy()
        joint += np.log(prior / prior.sum())[:, None]
        top = joint.max(axis=0)  # taken out, or thousands of raters would underflow
        joint -= top
        totals = np.exp(joint, out=joint).sum(axis=0)
        joint /= totals
        return joint, float((top + np.log(totals)).sum())
