"""Random options for a scene of each kind, as they might be typed."""

import re

from fuzzing.mutation import NUMBERS, mutated, pick, random, sometimes

from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.multiclass.catalogue import CLASS_LOSSES
from scoreviz.model.specs import link_parameters
from scoreviz.model.training.data import PRESETS
from scoreviz.model.training.scene import MODELS
from scoreviz.workspaces.explore.plots.registry import PLOTS
from scoreviz.workspaces.training.plots import TRAIN_PLOTS

UNARY = "exp log log2 log1p sqrt abs tanh atan erf sigmoid softplus -"
UNARY += (
    r" F.relu np.square torch.expm1 F.logsigmoid expit cosh sign \ln \sigma \operatorname{erfc}"
)
LETTERS = ["p", "(1-p)", "y", "(1-y)", "(y*t)", "yt", "a", r"\gamma ", "z", "p_t", r"\hat{y}", "𝑡"]
FORMS = [r"\frac{A}{B}", "e^{A}", r"\left[A\right]_+", "(A)₊", "|A|", r"A\cdot B", "(A).abs()"]
FORMS += ["clip(A,0,B)", "torch.clamp(A,min=B)", "np.logaddexp(A,B)", "pow(A,2)", "(t<0)*A"]
FORMS += [r"\begin{cases}A&t<1\\B&\text{otherwise}\end{cases}"]
PAIRS = [("-log(p)", "-log(1-p)"), ("(1-p)^2", "p^2"), (r"e^{-t}", r"\frac{1}{2}e^{2t}")]
PAIRS += [(r"-y\log p - (1-y)\log(1-p)", None), (r"-(1-p_t)^{2}\log p_t", None)]
SHARES = ["0", "1", "1", "2", "3", "0.5", "1/3", "25%", "1e-6", "1e6", "1e-12", "1e-300"]


def expression(depth):
    if depth == 0:
        return pick(["t", "t", "t", "(-t)", "(1-t)", "pi", pick(NUMBERS[:8]), pick(LETTERS)])
    a, b = expression(depth - 1), expression(random.randrange(depth))
    return pick(
        [f"{pick(UNARY.split())}({a})"] * 3
        + [f"({a}{pick('+-*/')}{b})"] * 3
        + [f"({a})^{pick(['2', '3', '0.5', '1.5', '-1', b])}", f"{pick(['max', 'min'])}({a},{b})"]
        + [pick(FORMS).replace("A", a).replace("B", b)] * 3
        + [f"if(t{pick(['<', '<=', '=='])}{pick(NUMBERS[:6])},{a},{b})"]
    )


def loss_text():
    outer = pick(["abs({})", "({})^2", "exp({})", "softplus({})", "max(0,{})", "{}"])
    return outer.format(expression(pick([1, 2, 3])))


def spec(kind):
    name = pick([*link_parameters(), *LOSSES])
    keys = [
        key
        for key in link_parameters().get(name, {})
        if kind == "link" or key not in ("scale", "offset")
    ]
    return ":".join(
        filter(
            None,
            [name, ",".join(f"{key}={pick(NUMBERS)}" for key in keys if random.random() < 0.7)],
        )
    )


def _explored(**options):
    eta = pick([*NUMBERS[:2], "1/2", "0.3", "3/4", "0.99", "1e-9", "1e-300"])
    return {"eta": eta, "plots": random.sample(list(PLOTS.kinds), 2), **options}


def _perhaps_mutated(text):
    return pick([text, text, mutated(text)])


def eta():
    return _explored(eta=mutated(pick([*NUMBERS, "75%", "0,999"])), loss=pick(list(LOSSES)))


def specs():
    return _explored(
        link=_perhaps_mutated(spec("link")),
        precision=pick([None, None, "float32", "float16", "bfloat16"]),
        **{pick(["weight", "threshold", "probe"]): pick(NUMBERS)},
        **{pick(["loss", "compare"]): _perhaps_mutated(spec("loss"))},
    )


def formula():
    positive, negative = pick([(loss_text(), None)] * 2 + [(loss_text(), loss_text()), pick(PAIRS)])
    return _explored(
        formula=_perhaps_mutated(positive),
        negative=negative and _perhaps_mutated(negative),
        labels=pick([None, "0,1", "-1,1"]) if "y" in positive else None,
        set={"a": pick(NUMBERS)} if "(a" in positive else None,
        link=pick(["matched", "logistic"]),
        probe=pick(NUMBERS),
    )


def truth():
    inner = expression(pick([1, 2]))
    outer = pick(["sigmoid({})", "min(1,abs({}))", "exp(-({})^2)", "0.5+0.5sin({})", "{}"])
    typed = outer.format(re.sub(r"\\hat\{y\}|\\gamma|\b(yt|p_t|[tpyaz𝑡])\b", "x", inner))
    return {"truth": _perhaps_mutated(typed), "points": 50, "model": pick(["bins", "line"])}


def training():
    """Few points and steps, since it is the options that are on trial."""
    small = {"points": pick([10, 11, 60]), "steps": pick([1, 5, 30]), "model": pick(list(MODELS))}
    return small | sometimes(
        data=pick(list(PRESETS)),
        curve=_perhaps_mutated(",".join(pick(["0", "1", "0.5", "1e-9"]) for _ in "abc")),
        seed=pick([0, 1, 2**32 - 1]),
        noise=pick(["0", "0.1", "0.5", "1e-300"]),
        outliers=[_perhaps_mutated(pick(["2.5:-1", "-3", "0:1"]))] * pick([1, 20]),
        capacity=pick([1, 2, 5, 40]),
        penalty=pick(["0", "1e-300", "1e-9", "1", "1000"]),
        step=pick([0, 1, 100]),
        loss=pick(list(LOSSES)),
        link=spec("link"),
        weight=pick(["1e-6", "3", "1e6"]),
        compare=pick(list(LOSSES)),
        plots=random.sample(list(TRAIN_PLOTS.kinds), 2),
    )


def classes():
    count = pick([2, 3, 3, 3, 4, 10])

    def vector(numbers):
        parts = [pick(numbers) for _ in range(count)]
        return _perhaps_mutated(pick([":", ",", " ", "; "]).join(parts))

    losses = [*CLASS_LOSSES, f"focal:gamma={pick(NUMBERS)}", f"smoothed:epsilon={pick(NUMBERS)}"]
    links = ["matched", "softmax", "sigmoid", "identity", f"softmax:temperature={pick(NUMBERS)}"]
    return {"eta": vector(SHARES), "loss": _perhaps_mutated(pick(losses))} | sometimes(
        link=pick(links), weight=vector(SHARES[1:-2])
    )
