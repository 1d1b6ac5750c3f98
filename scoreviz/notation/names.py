from scoreviz.model.loss_link_pair import LossLinkPair
from scoreviz.model.losses.loss import Loss
from scoreviz.notation import text


def _with_noun(title: str, noun: str) -> str:
    name, bracket, settings = text.in_sentence(title).partition(" (")
    return f"{name} {noun}{bracket}{settings}"


def loss_name(loss: Loss) -> str:
    return _with_noun(loss.title, "loss")


def compared_loss_name(loss: Loss) -> str:
    """As `loss_name`, but typed losses are told apart by their formulas."""
    return loss.written if loss.numerical else loss_name(loss)


def link_name(pair: LossLinkPair) -> str:
    if pair.link is None:
        return missing_link(pair).lower()
    if pair.link is pair.matching:
        return "matching link"
    return _with_noun(pair.link.title, "link")


def missing_link(pair: LossLinkPair) -> str:
    return "No link exists" if pair.loss.has_link is False else "No link established"
