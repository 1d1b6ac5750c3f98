"""Losses as students, papers and code write them, against closed forms."""

from math import cosh, erfc, exp, log, sqrt, tanh

import numpy as np
import pytest
from pytest import approx

from scoreviz.model.formula.arrays import value_and_slope
from scoreviz.model.formula.reading.tree import plain_text
from scoreviz.model.loss_choice import Formula, parse_formula, read_formula

SCORES = np.array([-2.5, -0.7, 0.3, 0.8, 1.9])


def p(t):
    return 1 / (1 + exp(-t))


def mirrored(phi):
    return phi, lambda t: phi(-t)


# For each pair of losses, on positives and on negatives, its spellings: one a line.
SPELLINGS = {
    mirrored(lambda t: exp(-t)): r"""
        e^{-t}
        $e^{-yf(x)}$
        \exp\{-y\,f_\theta(x)\}
        \mathrm{e}^{-y_i z_i}
        e⁻ᵗ
        𝑒⁻ʸᵗ
        exp(−𝑦·𝑡)
        np.exp(-z)
        math.exp(-margin)
        EXP(-T)
        exp(-a*t)
        exp(-αt)
        (-y * logits).exp().mean()
        lambda q: np.exp(-q)
        \phi(\alpha) = e^{-\alpha}
        L(y, F(x)) = exp(-yF(x))
        1 + torch.expm1(-s)
        cosh(t) - sinh(t)
        np.power(np.e, -x)
    """,
    mirrored(lambda t: log(1 + exp(-t))): r"""
        \log(1+e^{-t})
        \ln\left(1 + e^{-y \cdot t}\right)
        \ell(y, t) = \log\bigl(1 + \exp(-yt)\bigr).
        \[ -\log \sigma(t) \]
        -\log\frac{1}{1+e^{-z}}
        \log(1 + \exp(-y^{(i)} \theta^T x^{(i)}))
        \operatorname{softplus}(-m)
        log(1+exp(-y*t))
        log(1 + e⁻ᵗ)
        np.log1p(np.exp(-z))
        numpy.logaddexp(0, -y * score)
        jnp.logaddexp(t, 2*t) - 2*t
        -F.logsigmoid(logits)
        -jax.nn.log_sigmoid(x)
        -np.log(scipy.special.expit(t))
        torch.nn.functional.softplus(-logit)
        tf.math.softplus(-y_true * y_pred)
        return -torch.log(torch.sigmoid(x))
        def loss(y, f): return np.log(1 + np.exp(-y * f))  # logistic
        -log(p)
        -log(p_t)
        -y*log(p)-(1-y)*log(1-p)
        -ylog(p) - (1-y)log(1-p)
        -[y log p + (1 - y) log(1 - p)]
        −y ln p − (1 − y) ln(1 − p)
        \mathcal{L}_{\text{BCE}} = -\left[y\log\hat{y} + (1-y)\log(1-\hat y)\right]
        -y_i \log(\hat{p}_i) - (1 - y_i) \log(1 - \hat{p}_i)
        -y log ŷ - (1-y) log(1-ŷ)
        -y\log(h_\theta(x)) - (1-y)\log(1-h_\theta(x))
        -y*log(σ(z)) - (1-y)*log(1-σ(z))
        -log(p^y (1-p)^(1-y))
        loss = -np.mean(y_true*np.log(y_pred) + (1-y_true)*np.log(1-y_pred))
        -log(p) if y == 1 else -log(1 - p)
        \begin{cases} -\log p & \text{if } y = 1 \\ -\log(1-p) & \text{otherwise} \end{cases}
        F.binary_cross_entropy_with_logits(logits, targets, reduction='none')
        tf.nn.sigmoid_cross_entropy_with_logits(logits=z, labels=y)
        F.binary_cross_entropy(probs, labels)
        softplus(t) - y*t; labels=0,1
        x.clamp(min=0) - x*y + torch.log1p(torch.exp(-x.abs())); labels=0,1
        -log(p); negative=-log(1-p)
    """,
    mirrored(lambda t: log(1 + exp(-t), 2)): r"""
        \log_2(1+e^{-t})
        log₂(1 + e⁻ᵗ)
        math.log(1 + math.exp(-t), 2)
        \frac{1}{\ln 2}\ln(1+e^{-yf})
        log10(1 + exp(-t)) / \log_{10} 2
    """,
    mirrored(lambda t: max(0, 1 - t)): r"""
        (1-t)_+
        [1-t]_+
        \left[1 - yf(x)\right]_{+}
        (1−t)₊
        (1-t)^+
        (1 - t)⁺
        \max\{0, 1 - y\hat{y}\}
        \max(0,\; 1 - y_i (w^T x_i + b))
        \mathrm{ReLU}(1 - z)
        F.relu(1 - y * output)
        torch.clamp(1 - y*t, min=0)
        (1 - t).clamp_min(0)
        np.clip(1 - t, 0, None)
        np.maximum(0., 1. - yt)
        np.max([0, 1 - t])
        torch.max(torch.zeros_like(t), 1 - t)
        max(0, margin - s)
        (1 - t + |1 - t|)/2
        (1 - t) * (t < 1)
    """,
    mirrored(lambda t: max(0, 1 - t) ** 2): r"""
        (1-t)_+^2
        (1−t)²₊
        [1 - yt]^{2}_{+}
        tf.square(tf.nn.relu(1 - t))
        (1 - t).clamp(min=0).pow(2)
        pow(max(0, 1 - m), 2)
    """,
    mirrored(lambda t: min(1, max(0, 1 - t))): """
        clip(1 - t, 0, 1)
        torch.clamp(1 - t, max=1, min=0)
        tf.clip_by_value(1 - t, clip_value_min=0, clip_value_max=1)
    """,
    mirrored(lambda t: float(t <= 0)): r"""
        \mathbb{1}[yf(x) \le 0]
        𝟙{t ≤ 0}
        1_{\{t \leq 0\}}
        I(y*t <= 0)
        (1 - sign(t))/2
    """,
    mirrored(lambda t: (1 - t) ** 2 / 2): r"""
        \frac12 (1-t)^2
        \tfrac{1}{2}\lvert 1 - t \rvert^{2}
        ½(y − t)²; labels=-1,1
    """,
    mirrored(lambda t: (1 - p(t)) ** 2): r"""
        (y-p)^2
        (y - \hat{y})^2; roles=ŷ=probability
        (torch.sigmoid(x) - target) ** 2
        y(1-p)^2 + p^2(1-y)
        F.mse_loss(p, y)
    """,
    mirrored(lambda t: -((1 - p(t)) ** 2) * log(p(t))): r"""
        FL(p_t) = -(1-p_t)^\gamma \log(p_t); γ=2
        -(1 - pt) ** self.gamma * torch.log(pt); gamma=2
        −(1−p)ᵞ ln p; \gamma=2
    """,
    (lambda t: -0.25 * log(p(t)), lambda t: -0.75 * log(1 - p(t))): r"""
        -\alpha_t \log(p_t); alpha=1/4
        -\alpha y\log p - (1-\alpha)(1-y)\log(1-p); alpha=0.25
        -pos_weight*log(p); negative=-w_0*log(1-p); pos_weight=0.25; w_0=0.75
    """,
    (lambda t: -log(p(t)), lambda t: -(max(p(t) - 0.2, 0) ** 4) * log(1 - max(p(t) - 0.2, 0))): r"""
        L_+ = -\log p; negative=L_- = -(p-m)_+^{\gamma_-} \log(1-(p-m)_+); m=0.2; gamma_neg=4
    """,
    (lambda t: (t - 1) ** 2, lambda t: t**2): "(y - t)^2; labels=0,1",
    mirrored(lambda t: abs(1 - abs(t))): "|1 - |t||",
    mirrored(lambda t: log(cosh(1 - t))): r"\log\cosh(1 - t)",
    mirrored(lambda t: 1 - tanh(t) ** 2): r"1 - \tanh^2(t)",
    mirrored(lambda t: sqrt(1 + t * t) - t): r"\sqrt{1+t^2} - t",
    mirrored(lambda t: exp(-t * t / 8)): r"e^{-t^2/(2\sigma^2)}; sigma=2",
    mirrored(lambda t: log(1 + exp(-3 * t)) / 3): "F.softplus(-t, beta=3)",
    mirrored(lambda t: -log(erfc(-t / sqrt(2)) / 2)): r"-\log\Phi(yt)",
}
CASES = [
    pytest.param(line.strip(), pair, id=line.strip())
    for pair, lines in SPELLINGS.items()
    for line in lines.strip().splitlines()
]


def values(tree, scores=SCORES):
    return value_and_slope(tree, scores)[0]


@pytest.mark.parametrize(("text", "pair"), CASES)
def test_a_spelling_gives_its_two_losses(text, pair):
    formula = parse_formula(text)
    read = read_formula(formula)
    positive, negative = (approx([side(t) for t in SCORES], rel=1e-12, abs=1e-14) for side in pair)
    assert values(read.positive) == positive
    assert (values(read.negative) if read.negative else values(read.positive, -SCORES)) == negative
    assert parse_formula(str(formula)) == formula
    # What is shown as read is itself a formula for the same pair.
    shown = read_formula(Formula(*map(plain_text, read.shown), formula.settings))
    assert values(shown.positive) == positive and values(shown.negative) == negative
