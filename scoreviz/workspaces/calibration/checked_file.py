"""A score file that has been read and judged."""

from dataclasses import dataclass, replace
from pathlib import Path

from scoreviz.core.progress import Progress
from scoreviz.model.calibration.calibrate import AnyCalibration, calibrate
from scoreviz.model.calibration.dataset import Dataset
from scoreviz.tables.table import Table
from scoreviz.workspaces.calibration.file_reader import FileReader
from scoreviz.workspaces.calibration.labels import joined_names
from scoreviz.workspaces.calibration.make_dataset import require_map
from scoreviz.workspaces.calibration.map_columns import MapColumns
from scoreviz.workspaces.calibration.score_columns import ScoreColumns
from scoreviz.workspaces.calibration.score_map import ScoreMap


@dataclass(frozen=True)
class CheckedFile:
    """The result of a check, with the columns that it came from."""

    reader: FileReader
    dataset: Dataset
    calibration: AnyCalibration

    @classmethod
    def of(cls, reader: FileReader, progress: Progress) -> "CheckedFile":
        """Read a file and judge it. Raises NeedsChoice if the user must say how."""
        dataset = reader.dataset(progress.part(0, 0.5))
        if reader.source.using is None:
            require_map(dataset)
        return cls(reader, dataset, calibrate(dataset, progress.part(0.5, 1), reader.source.using))

    @property
    def table(self) -> Table:
        return self.reader.table

    @property
    def inputs(self) -> tuple[Path, ...]:
        """The files that were read, which no output may replace."""
        return tuple(filter(None, (self.reader.source.path, self.reader.source.label_file)))

    @property
    def scores(self) -> ScoreColumns:
        """The columns, set to read the scores just as they were judged."""
        scores, dataset = self.reader.scores, self.dataset
        assert scores is not None
        if dataset.column_classes:
            place = dataset.column_classes.index(dataset.class_names[1])
            return replace(scores, one_class=place, are_logits=dataset.from_logits)
        if self.reader.predicted and not dataset.top_class_of:
            return replace(scores, predicted=self.reader.predicted, classes=dataset.class_names)
        return scores

    @property
    def map_columns(self) -> MapColumns:
        return MapColumns(self.table, self.scores)

    def score_map(self, name: str | None) -> ScoreMap:
        """Return the named or else the advised map, with a record of the columns that it reads."""
        scores = self.scores
        roles = {
            "score": scores.parts[scores.one_class or 0],
            "minus": scores.minus,
            "predicted": scores.predicted,
            "among": joined_names(scores.parts) if scores.are_logits else None,
        }
        used = {role: column for role, column in roles.items() if column}
        columns = used if self.dataset.is_binary else scores.parts
        return ScoreMap.of(self.calibration, self.dataset, name, columns)

    @property
    def roles(self) -> dict[str, object]:
        """The columns that were used, as the JSON gives them."""
        reader, scores = self.reader, self.scores
        roles: dict[str, object] = {"score": list(scores.parts), "label": reader.label_title}
        if self.dataset.is_binary:
            roles |= {"score": str(scores), "positive": self.dataset.positive}
        others = {"row_weights": reader.weights, "predicted": reader.predicted}
        return roles | {role: name for role, name in others.items() if name}

    @property
    def how_read(self) -> list[str]:
        """Short sentences that say which columns were used, and as what."""
        reader, dataset = self.reader, self.dataset
        confidence = f", the confidence in {reader.predicted}" if reader.predicted else ""
        sentences = (
            f"{'Score' if dataset.is_binary else 'Scores'}: {self.scores}{confidence}.",
            f"Label: {reader.label_title}.",
            reader.matching,
            dataset.positive and f"Positive class: {dataset.positive}.",
            "A row is positive if its predicted class is right." if dataset.top_class_of else "",
            reader.weights and f"Row weights: {reader.weights}.",
        )
        return list(filter(None, sentences))
