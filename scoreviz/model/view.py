"""The plots a scene can show, and the window each one looks through."""

from scoreviz.core.errors import unknown_name

PLOTS = {
    "risk": "Conditional risk",
    "link": "Score to probability",
    "minimizer": "Best score against η",
    "recovery": "Reported against true probability",
    "loss": "Loss against the 0-1 loss",
    "bayes_risk": "Least risk H(η)",
    "psi": "ψ-transform",
}
DEFAULT_PLOTS = ("risk", "link", "minimizer", "recovery")


def parse_plot(name: object) -> str:
    if not isinstance(name, str) or name.lower() not in PLOTS:
        raise unknown_name("plot", name, PLOTS)
    return name.lower()
