"""Counts a file with one row per request. There is one path, and each step keeps its rows in the engine:

1. `file.load_rows` loads the columns that the `Instructions` name, with those of any joined file, as a `RowsFile`.
2. `requests.interpret` reads each row's words as an `Outcome`, and gives `Requests`.
3. `slicing.slice_requests` names the slice values of the eligible ones, and gives them `Sliced`.
4. `results.count_results` sums those into a record's `Results`.
5. Where a filter removed rows, `left_out.LeftOutRows` gives `Requests` that have them too, for steps 3 and 4 again.

These refuse only what cannot be counted, so they serve for an old record's rows too. `steps` takes them in order,
with the `rules` between them for a new release.

The SQL knows only these column names, and never a file's own:

    row               the row's place in the file
    r_<role>          the text in a role's column, such as r_id or r_label
    r_<role>_number   the same as a number, for the roles that hold one
    kept              whether `where` keeps the row
    where<i>          the text in the i-th column that `where` names
    n                 how many requests the row stands for
    key_<name>        one of the few words that decide the row's outcome (see `keys`)
    outcome_index     the place of its outcome in `Requests.outcomes`
    spelling<i>       the text in the i-th column that is sliced by
    value<i>          the name of the slice that this spelling belongs to
"""
