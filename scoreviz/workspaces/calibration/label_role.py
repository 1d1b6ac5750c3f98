"""Which column holds the true labels, by the rule that `roles` describes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from scoreviz.core.errors import NeedsChoice, quoted, quoted_list
from scoreviz.workspaces.calibration import column_names as names
from scoreviz.workspaces.calibration import roles
from scoreviz.workspaces.calibration.column_names import says
from scoreviz.workspaces.calibration.labels import have_usual_names
from scoreviz.workspaces.calibration.score_columns import ScoreColumns
from scoreviz.workspaces.calibration.survey import Survey


@dataclass
class LabelFinder:
    """Finds the label among the columns of one table."""

    survey: Survey  # of the table with the labels
    score_survey: Survey  # the same, unless the labels have a file of their own
    scores: ScoreColumns | None  # if the user has named them
    taken: roles.Taken
    skip: Sequence[str]
    _sets: dict[tuple[str, ...], list[ScoreColumns]] = field(default_factory=dict)  # by classes

    def find(self) -> tuple[ScoreColumns, list[str]]:
        """Return the column of true labels, or their one-hot columns, and notes."""
        one_hot = self._one_hot_sets()
        taken = {*self.taken, *(name for each in one_hot for name in each.columns)}
        free = [name for name in self.survey.discrete if name not in taken and _may_be_label(name)]
        known = self._well_known(free)
        if not known and len(one_hot) == 1:
            return one_hot[0], []
        if not known and self.survey.fractional[1:]:  # soft labels, which get their own message
            known = [n for n in self.survey.fractional if says(n, names.LABEL) and n not in taken]
        rivals = [name for name in free if name not in known and self._is_rival(name, known)]
        rows = len(self.survey.sample.cells)
        candidates = known + rivals or [n for n in free if 1 < self.survey.distinct(n) < rows]
        if len(candidates or free) == 1:
            return ScoreColumns(tuple(candidates or free)), []
        doubted = [name for name in known if self._is_doubtful(name, candidates)]
        remark = "".join(
            f"{quoted(n)} is just the class that the scores predict. " for n in doubted
        )
        if len(left := [name for name in known if name not in doubted]) == 1:
            note = f"{remark}So {quoted(left[0])} was taken as the true label."
            return ScoreColumns(tuple(left)), [note] if doubted else []
        options = sorted(candidates, key=doubted.__contains__) + [each.option for each in one_hot]
        if options:
            problem = f"{remark}The label could be any of {quoted_list(options)}. Say which."
            raise NeedsChoice(problem, label=options)
        raise NeedsChoice(
            f"No column looks like the true label: there are {quoted_list(self.survey.table.names)}"
            ". Say which it is, or give a file of labels.",
            label_file=(),
            label=(),
        )

    def _classes(self, name: str, *, complete: bool = False) -> list[str]:
        return self.survey.classes(name, self.skip, complete=complete)

    def _score_sets(self, name: str) -> list[ScoreColumns]:
        """Return the sets of columns that could be a score for each of this column's classes."""
        classes, widest = self._classes(name), self.score_survey.widest
        if widest < 2 or len(classes) > widest + 2:
            return []
        if self.scores:
            return [self.scores]
        if (key := tuple(classes)) not in self._sets:
            taken = {*self.taken, *filter(_may_be_label, self.score_survey.discrete)}
            self._sets[key] = roles.fitting_sets(self.score_survey, classes, taken)
        return self._sets[key]

    def _well_known(self, free: list[str]) -> list[str]:
        """Return the columns whose words name the score columns, or whose own names are usual."""
        naming, named = [], []
        for name in free:
            classes, sets = self._classes(name), self._score_sets(name)
            # A passenger's `class` has three values, and is not what a lone score predicts.
            is_feature = names.plain_name(name) == "class" and len(classes) > 2 and not sets
            if any(roles.names_classes(e, classes) for e in sets) and not have_usual_names(classes):
                naming.append(name)
            elif (says(name, names.LABEL) and not is_feature) or (
                says(name, names.TRUTH) and len(classes) > 1
            ):
                named.append(name)
        known = naming + named
        return [n for k, n in enumerate(known) if not any(self._are_twins(n, o) for o in known[:k])]

    def _are_twins(self, first: str, second: str) -> bool:
        """Return whether two columns spell the same labels in different ways."""
        codes = [self.survey.labels(name).codes for name in (first, second)]
        return 1 < len(set(zip(*codes, strict=True))) == len({*codes[0]}) == len({*codes[1]})

    def _is_rival(self, name: str, known: list[str]) -> bool:
        count = len(self._classes(name, complete=not known))
        # A label may have a stray third value, and a feature must not then win by default.
        most = 3 if len(self.survey.sample.cells) >= roles.FEWEST_ROWS else 2
        has_scores = any(len(each.heads) == count for each in self._score_sets(name))
        return 2 <= count <= most or has_scores or says(name, names.LIKE_LABEL)

    def _is_doubtful(self, name: str, candidates: list[str]) -> bool:
        """Return whether a column is what the scores predict, while one like it is not."""
        if self.survey is not self.score_survey:
            return False
        alike = [
            each for each in candidates if len(self._classes(each)) >= len(self._classes(name))
        ]
        return roles.is_prediction(self.survey, name, self.scores) and not all(
            roles.is_prediction(self.survey, each, self.scores) for each in alike
        )

    def _one_hot_sets(self) -> list[ScoreColumns]:
        """Return the one-hot sets that are named as labels, or for the classes that have scores."""
        survey, is_alone = self.survey, self.survey is not self.score_survey
        binary = [n for n in survey.discrete if survey.distinct(n) <= 2 and n not in self.taken]
        sets = [*survey.lists, *(each for each in survey.patterns if {*each.columns} <= {*binary})]
        scored = [each.heads for each in self.score_survey.patterns if each not in sets]
        sets += [ScoreColumns.of(heads) for heads in scored if {*heads} <= {*binary}]
        if is_alone and not sets and binary[1:]:
            sets = [ScoreColumns.of(binary)]

        def is_for_labels(each: ScoreColumns) -> bool:
            has_scores = any({*each.heads} <= {*heads} for heads in (*scored, survey.fractional))
            return is_alone or has_scores or says(each.stem, names.LIKE_LABEL)

        return [
            each
            for each in sets
            if is_for_labels(each) and not says(each.stem, names.OUTPUT) and survey.is_one_hot(each)
        ]


def _may_be_label(name: str) -> bool:
    """Return whether a name is not that of a model's output or a weight, as `y_pred` is."""
    if says(name, names.PREDICTION):
        return says(name, names.TRUTH)
    is_other = says(name, names.OUTPUT, names.SCORE, names.LIKE_WEIGHT)
    return not is_other or says(names.plain_name(name).removeprefix("y_"), names.LIKE_LABEL)
