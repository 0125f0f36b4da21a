"""The rules for a new release's rows. They are about rows that can be counted, and a recount never runs them.

To add one, write a function that yields its problems, give its reason in the docstring, and list it here under what
it needs to see.
"""

from collections.abc import Callable, Iterable
from typing import TypeVar

from releaserecord.counting.rows.baseline.rows import SideBySide
from releaserecord.counting.rows.interpret.requests import Requests
from releaserecord.counting.rows.interpret.slicing import Sliced
from releaserecord.counting.rows.load.file import RowsFile
from releaserecord.counting.rows.rules import (
    baseline,
    columns,
    development,
    dimensions,
    ids,
    matching,
    measures,
    ranking,
    subtotals,
    telling,
    values,
)
from releaserecord.counting.rows.rules.dimensions import Dimension
from releaserecord.problems import Problem

Subject = TypeVar("Subject")
Rule = Callable[[Subject], Iterable[Problem]]

FOR_FILES: list[Rule[RowsFile]] = [
    ids.run_is_finished,
    columns.each_role_has_its_own_column,
    columns.right_when_has_its_own_columns,
    columns.quality_has_its_own_column,
    columns.no_check_reads_the_outcome,
    columns.where_ignores_the_result,
    telling.count_is_meant,
    columns.count_is_no_filter,
    columns.repeats_stay_together,
    columns.group_is_no_repeat_number,
    ids.every_row_has_its_group,
    ids.no_id_is_repeated,
]
"""These run even when the file's words cannot be read."""

FOR_REQUESTS: list[Rule[Requests]] = [
    ids.holds_more_than_the_failures,
    values.no_word_is_made_better,
    values.something_still_means_wrong,
    values.pass_and_fail_are_plain,
    values.no_class_is_a_gap,
    values.no_classes_are_merged,
    values.every_rating_is_listed,
    telling.repeats_have_a_group,
    telling.errors_are_not_counted_as_right,
    telling.right_when_overrules_no_outcome,
    matching.markers_are_explained,
    matching.match_is_chosen_where_it_matters,
    subtotals.no_row_adds_up_others,
    measures.scores_are_numbers,
    measures.values_are_numbers,
    measures.compared_cells_are_numbers,
    measures.relative_errors_are_defined,
    measures.values_are_in_range,
    measures.checked_numbers_are_in_range,
    measures.a_query_has_one_value,
    ranking.lists_can_be_read,
    ranking.some_hit_is_relevant,
]

FOR_DIMENSIONS: list[Rule[Dimension]] = [dimensions.may_be_printed]

FOR_HITS: list[Rule[Sliced]] = [
    ranking.no_rank_is_shared,
    ranking.a_querys_rows_agree,
    ranking.a_querys_checks_agree,
]
"""These run only where the rows are a ranking's hits."""

FOR_BASELINES: list[Rule[SideBySide]] = [
    baseline.is_not_this_release,
    baseline.runs_at_the_cutoff_it_borrows,
    baseline.agrees_on_what_is_eligible,
    baseline.agrees_on_the_labels,
]

FOR_DEVELOPMENT: list[Rule[development.DevelopmentFiles]] = [
    development.shares_no_request,
    development.can_be_compared,
]
"""Only the first problem is reported."""
