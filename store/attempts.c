#include "store/attempts.h"

#include "store/query.h"

#include <stdio.h>

bool store_next_attempt(struct store *store, const char *after, struct attempt_record *record)
{
    struct row row = QUERY(store,
                           "SELECT folder, study, trial, executor, cpus, gpus, journal_read "
                           "FROM attempts WHERE folder > ? ORDER BY folder LIMIT 1",
                           TEXT(after));
    if (!next_row(&row))
        return false;
    snprintf(record->folder, sizeof record->folder, "%s", column_text(&row));
    record->study = column_integer(&row);
    record->trial = column_integer(&row);
    record->executor = column_choice(&row, executor_names, EXECUTOR_KINDS);
    record->cpus = column_integer(&row);
    record->gpus = column_json(&row);
    record->journal_read = column_integer(&row);
    return true;
}

void store_save_attempt(struct store *store, const struct attempt_record *record)
{
    EXECUTE(store, "REPLACE INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?)", TEXT(record->folder),
            INTEGER(record->study), INTEGER(record->trial), TEXT(executor_names[record->executor]),
            INTEGER(record->cpus), JSON(record->gpus), INTEGER(record->journal_read));
}

void store_drop_attempt(struct store *store, const struct attempt_record *record)
{
    EXECUTE(store, "DELETE FROM attempts WHERE folder = ?", TEXT(record->folder));
}
