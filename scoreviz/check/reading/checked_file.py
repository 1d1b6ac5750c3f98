"""From a Source to a verdict, for the command line and the window alike."""

from contextlib import suppress
from dataclasses import dataclass, replace

from scoreviz.check.labels import NeedsChoice, positive_class
from scoreviz.check.map_file import ScoreMap
from scoreviz.check.reading import choose
from scoreviz.check.reading.columns import Columns, find_column, named_column, named_score
from scoreviz.check.reading.label_file import with_labels
from scoreviz.check.reading.open_table import open_table
from scoreviz.check.reading.rows import read_rows
from scoreviz.check.reading.survey import Survey
from scoreviz.check.reading.table import Table
from scoreviz.check.scene import NO_COLUMN, Source
from scoreviz.check.usable import onto_unit, usable_rows
from scoreviz.check.verdict import Verdict, judge
from scoreviz.core.documents import located
from scoreviz.core.errors import InputError
from scoreviz.core.progress import Progress


@dataclass(frozen=True)
class CheckedFile:
    table: Table
    columns: Columns
    positive: str | None
    classes: tuple[str, ...]
    verdict: Verdict
    how_read: tuple[str, ...]  # short sentences: which columns were used, and as what

    def score_map(self, name: str | None) -> ScoreMap:
        """The named or else the advised map, with a record of the columns that it reads."""
        columns = self.columns
        roles = {"score": columns.score, "minus": columns.minus, "predicted": columns.predicted}
        used = {role: column for role, column in roles.items() if column}
        return replace(ScoreMap.of(self.verdict, name), columns=used, positive=self.positive)


@dataclass
class Reading:
    """How far a file was understood. It ends with either `checked` or `problem`."""

    source: Source  # with the roles that were worked out filled in
    table: Table
    labels: Table | None = None  # of `source.label_file`
    classes: tuple[str, ...] = ()
    checked: CheckedFile | None = None
    problem: InputError | None = None  # a NeedsChoice, if a choice would settle it


def open_source(source: Source) -> Table:
    return open_table(source.path, source.sheet, source.separator)


def check_source(source: Source, table: Table, progress: Progress) -> Reading:
    """Choose the columns of the source's table, read them and judge the scores."""
    reading = Reading(source, table)
    try:
        reading.checked = _checked(reading, progress)
    except InputError as problem:
        reading.problem = problem.with_traceback(None)  # whose frames hold the rows
        if isinstance(problem, NeedsChoice):
            reading.classes = problem.classes
    return reading


def _checked(reading: Reading, progress: Progress) -> CheckedFile:
    table, matching = reading.table, ""
    choose.require_numbers(table)
    if reading.source.label_file:
        table, matching = _with_label_file(reading, progress.part(0, 0.1))
    survey = Survey(table, progress.part(0, 0.1), reading.source.skip_labels)
    columns, notes = _columns(reading, survey)
    source = reading.source
    rows, positive, reading.classes = read_rows(
        table, columns, source.positive, source.skip_labels, progress.part(0.1, 0.5)
    )
    reading.source = replace(source, positive=positive)
    rows = usable_rows(rows._replace(notes=(*table.notes, *notes, *rows.notes)))
    if clipped := onto_unit(rows):
        rows, columns = clipped, columns._replace(clipped=True)
    verdict = judge(rows, progress.part(0.5, 1), using=source.using)
    how_read = _how_read(columns, positive, matching)
    return CheckedFile(reading.table, columns, positive, reading.classes, verdict, how_read)


def _with_label_file(reading: Reading, progress: Progress) -> tuple[Table, str]:
    source = reading.source
    assert source.label_file is not None
    with located(source.label_file.name):
        reading.labels = labels = open_table(source.label_file)
        if labels.sheets and labels.sheet is None:
            raise InputError("Several sheets hold a table. Save the labels in a file of their own.")
    if source.label is None:
        survey = Survey(labels, progress, source.skip_labels)
        label = choose.guess_label(survey, labels.names, None)[0]
    else:
        label = named_column(labels, source.label)
    reading.source = replace(source, label=label)
    with located(source.label_file.name):
        return with_labels(reading.table, labels, label)


def _given(table: Table, source: Source) -> dict[str, str | None]:
    """The columns that the user has named, by role."""
    roles: dict[str, str | None] = {}
    if source.score is not None:
        roles["score"], roles["minus"] = named_score(table, source.score)
    for role in ("minus", "label", "weights", "predicted"):
        wanted = getattr(source, role)
        if role == "label" and source.label_file:
            roles[role] = table.names[-1]
        elif wanted == NO_COLUMN and role != "label" and not find_column(table, wanted):
            roles[role] = None
        elif wanted is not None:
            roles[role] = named_column(table, wanted)
    used = [name for name in roles.values() if name]
    if len(set(used)) < len(used):
        raise InputError("The same column is used twice. Each role needs its own.")
    return roles


def _columns(reading: Reading, survey: Survey) -> tuple[Columns, list[str]]:
    """Each role is put in `reading.source` once it is known, so that a question shows the rest."""
    table, source = survey.table, reading.source
    if len(table.names) < 2:
        raise NeedsChoice(
            "The file has only one column. It needs a score and a label in each row, or the "
            "labels in a second file.",
            "label_file",
        )
    roles, notes = _given(table, source), []

    def free() -> list[str]:
        return [name for name in table.names if name not in roles.values()]

    def settle(role: str, name: str | None, remarks: list[str]) -> None:
        roles[role] = name
        notes.extend(remarks)
        if name and not (role == "label" and source.label_file):
            reading.source = replace(reading.source, **{role: name})  # type: ignore[arg-type]

    def score() -> Columns | None:
        name = roles.get("score")
        return Columns(name, minus=roles.get("minus")) if name else None

    for role, name in list(roles.items()):
        settle(role, name, [])
    if "score" not in roles:
        with suppress(NeedsChoice):  # knowing the label may settle it
            settle("score", choose.guess_score(survey, free(), source.positive), [])
    if "label" not in roles:
        settle("label", *choose.guess_label(survey, free(), score()))
    if "score" not in roles:
        settle("score", choose.guess_score(survey, free(), source.positive), [])
    if "weights" not in roles:
        settle("weights", *choose.guess_weights(table, free()))
    columns = Columns(**roles)  # type: ignore[arg-type]
    if "predicted" not in roles:
        settle("predicted", *choose.guess_predicted(survey, free(), columns))
    if (predicted := roles["predicted"]) and columns.label:
        classes = survey.classes(columns.label)
        positive = positive_class(classes, source.positive) if len(classes) <= 2 else None
        ordered = tuple(sorted(classes, key=lambda name: name != positive))
        columns = columns._replace(predicted=predicted, classes=ordered)
    return columns, notes


def _how_read(columns: Columns, positive: str | None, matching: str) -> tuple[str, ...]:
    confidence = f", the confidence in {columns.predicted}" if columns.predicted else ""
    lines = [f"Score: {columns.score_text}{confidence}.", f"Label: {columns.label}."]
    if matching:
        lines.append(matching)
    if positive:
        lines.append(f"Positive class: {positive}.")
    if columns.weights:
        lines.append(f"Row weights: {columns.weights}.")
    return tuple(lines)
