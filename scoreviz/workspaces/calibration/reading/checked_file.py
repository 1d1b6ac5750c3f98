"""From a Source to a verdict, for the command line and the window alike."""

from contextlib import suppress
from dataclasses import dataclass, replace

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.classes.maps import ClassMap
from scoreviz.model.calibration.classes.verdict import ClassVerdict, judge_classes
from scoreviz.model.calibration.validation import onto_unit, usable_rows
from scoreviz.model.calibration.verdict import Verdict, judge
from scoreviz.workspaces.calibration.intake.labels import NeedsChoice, positive_class
from scoreviz.workspaces.calibration.intake.rows import TopClass, top_class_of
from scoreviz.workspaces.calibration.intake.spellings import joined_names
from scoreviz.workspaces.calibration.map_file import ScoreMap
from scoreviz.workspaces.calibration.reading import choose
from scoreviz.workspaces.calibration.reading.classes.family import Family
from scoreviz.workspaces.calibration.reading.classes.reader import ClassReader, EveryClass, OneClass
from scoreviz.workspaces.calibration.reading.columns import (
    Columns,
    find_column,
    named_column,
    named_score,
)
from scoreviz.workspaces.calibration.reading.label_file import open_labels, with_labels
from scoreviz.workspaces.calibration.reading.open_table import open_table
from scoreviz.workspaces.calibration.reading.rows import read_rows
from scoreviz.workspaces.calibration.reading.survey import Survey
from scoreviz.workspaces.calibration.reading.table import Table
from scoreviz.workspaces.calibration.scene import NO_COLUMN, Source


@dataclass(frozen=True)
class CheckedFile:
    table: Table
    columns: Columns
    positive: str | None
    classes: tuple[str, ...]
    verdict: Verdict
    how_read: tuple[str, ...]  # short sentences: which columns were used, and as what
    top_class: TopClass | None = None  # if what was judged is the confidence of being right
    predicted: str | None = None  # the column of classes that goes with `top_class`

    def score_map(self, name: str | None) -> ScoreMap:
        """The named or else the advised map, with a record of the columns that it reads."""
        columns, among = self.columns, self.columns.among
        roles = {"score": columns.score, "minus": columns.minus, "predicted": columns.predicted}
        roles["among"] = joined_names(among.family.parts) if among and among.logits else None
        used = {role: column for role, column in roles.items() if column}
        return replace(ScoreMap.of(self.verdict, name), columns=used, positive=self.positive)

    @property
    def roles(self) -> dict[str, object]:
        columns = self.columns
        others = {"row_weights": columns.weights, "predicted": self.predicted or columns.predicted}
        roles = {"score": columns.score_text, "label": columns.label, "positive": self.positive}
        return {**roles, **{role: name for role, name in others.items() if name}}


@dataclass(frozen=True)
class CheckedClasses:
    """A file with a score for each of more than two classes."""

    table: Table
    family: Family
    verdict: ClassVerdict
    how_read: tuple[str, ...]
    roles: dict[str, object]
    top_class: None = None

    def score_map(self, name: str | None) -> ClassMap:
        """The named or else the advised map, with a record of the columns that it reads."""
        return replace(self.verdict.candidate(name).map, columns=self.family.parts)


@dataclass
class Reading:
    """How far a file was understood. It ends with either `checked` or `problem`."""

    source: Source  # with the roles that were worked out filled in
    table: Table
    labels: Table | None = None  # of `source.label_file`
    classes: tuple[str, ...] = ()
    checked: CheckedFile | CheckedClasses | None = None
    problem: InputError | None = None  # a NeedsChoice, if a choice would settle it
    families: tuple[str, ...] = ()  # the sets of columns that could be the scores, by title
    family: Family | None = None  # the one that was chosen


def open_source(source: Source) -> Table:
    return open_table(source.path, source.sheet, source.separator)


def check_source(source: Source, table: Table, progress: Progress) -> Reading:
    """Choose the columns of the source's table, read them and judge the scores."""
    reading = Reading(source, table)
    try:
        found, matching = _read(reading, progress.part(0, 0.5))
        if isinstance(found, EveryClass):
            reading.checked = _judged_classes(reading, found, matching, progress.part(0.5, 1))
        else:
            reading.checked = _judged(reading, found, matching, progress.part(0.5, 1))
    except InputError as problem:
        problem.__context__ = None
        reading.problem = problem.with_traceback(None)  # whose frames hold the rows
        if isinstance(problem, NeedsChoice):
            reading.classes = problem.classes or (reading.classes if reading.family else ())
    return reading


Found = tuple[EveryClass | OneClass, list[str]]  # with sentences on how labels were matched


def _read(reading: Reading, progress: Progress) -> Found:
    """As two classes if it can be, unless the table or the options plainly say otherwise."""
    given = reading.source
    choose.require_numbers(reading.table)
    if given.label_file:
        with located(given.label_file.name):
            reading.labels = open_labels(given.label_file)
    is_plain = given.classes or reading.table.spread
    if is_plain and (found := _read_several(reading, given, progress)):
        return found
    try:
        return _read_two(reading, progress)
    except InputError:
        if not is_plain and (found := _read_several(reading, given, progress)):
            return found
        raise


def _read_several(reading: Reading, given: Source, progress: Progress) -> Found | None:
    """None, with `reading` as it was, if the labels are not of more than two classes."""
    reader = ClassReader(given, reading.table, reading.labels, progress)
    try:
        if not (found := reader.read(reading.source)):
            reading.families = reader.titles
            return None
    except InputError:
        _adopt(reading, reader)
        raise
    _adopt(reading, reader)
    return found, reader.how_read


def _adopt(reading: Reading, reader: ClassReader) -> None:
    reading.source, reading.classes = reader.source, reader.classes
    reading.families, reading.family = reader.titles, reader.family


def _read_two(reading: Reading, progress: Progress) -> Found:
    table, matching = reading.table.in_full(), []
    if reading.labels:
        table, sentence = _with_label_file(reading, reading.labels.in_full(), progress.part(0, 0.2))
        matching.append(sentence)
    survey = Survey(table, progress.part(0, 0.2), reading.source.skip_labels)
    columns, notes = _columns(reading, survey)
    source = reading.source
    rows, positive, reading.classes = read_rows(
        table, columns, source.positive, source.skip_labels, progress.part(0.2, 1)
    )
    reading.source = replace(source, positive=positive)
    rows = rows._replace(notes=(*table.notes, *notes, *rows.notes))
    return OneClass(rows, columns, positive), matching


def _judged(
    reading: Reading, found: OneClass, matching: list[str], progress: Progress
) -> CheckedFile:
    rows, columns = usable_rows(found.rows), found.columns
    if clipped := onto_unit(rows):
        rows, columns = clipped, columns._replace(clipped=True)
    verdict = judge(rows, progress, using=reading.source.using)
    return CheckedFile(
        reading.table if columns.among else reading.table.in_full(),
        columns,
        found.positive,
        reading.classes,
        verdict,
        _how_read(found, matching),
        top_class_of(rows, len(reading.classes)) if found.predicted else None,
        found.predicted,
    )


def _judged_classes(
    reading: Reading, found: EveryClass, matching: list[str], progress: Progress
) -> CheckedClasses:
    verdict = judge_classes(found.rows, progress, using=reading.source.using)
    lines = [f"Scores: {found.family}.", f"Label: {found.label}.", *matching]
    roles: dict[str, object] = {"score": list(found.family.parts), "label": found.label}
    if found.weights:
        lines.append(f"Row weights: {found.weights}.")
        roles["row_weights"] = found.weights
    return CheckedClasses(reading.table, found.family, verdict, tuple(lines), roles)


def _with_label_file(reading: Reading, labels: Table, progress: Progress) -> tuple[Table, str]:
    source = reading.source
    if source.label is None:
        survey = Survey(labels, progress, source.skip_labels)
        label = choose.guess_label(survey, labels.names, None)[0]
    else:
        label = named_column(labels, source.label)
    reading.source = replace(source, label=label)
    with located(labels.path.name):
        return with_labels(reading.table.in_full(), labels, label)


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


def _how_read(found: OneClass, matching: list[str]) -> tuple[str, ...]:
    columns, predicted = found.columns, found.predicted or found.columns.predicted
    confidence = f", the confidence in {predicted}" if predicted else ""
    lines = [f"Score: {columns.score_text}{confidence}.", f"Label: {columns.label}.", *matching]
    if found.positive:
        lines.append(f"Positive class: {found.positive}.")
    if found.predicted:
        lines.append("A row is positive if its predicted class is right.")
    if columns.weights:
        lines.append(f"Row weights: {columns.weights}.")
    return tuple(lines)
