#include "store/studies.h"

#include "core/memory.h"
#include "store/query.h"

#include <math.h>
#include <stdio.h>

enum { PURGED_AT_ONCE = 2000 };

const char *const study_state_names[] = {
    [STUDY_RUNNING] = "running", [STUDY_PAUSED] = "paused",       [STUDY_DONE] = "done",
    [STUDY_FAILED] = "failed",   [STUDY_CANCELLED] = "cancelled", [STUDY_DELETED] = "deleted",
};

void study_record_clear(struct study_record *record)
{
    free(record->name);
    free(record->cwd);
    json_decref(record->spec);
    json_decref(record->environment);
    *record = (struct study_record){};
}

bool store_next_study(struct store *store, int64_t after, struct study_record *record)
{
    struct row row = QUERY(store,
                           "SELECT id, name, spec, seed, cwd, variables, created FROM studies "
                           "LEFT JOIN environments ON study = id WHERE id > ? ORDER BY id LIMIT 1",
                           INTEGER(after));
    if (!next_row(&row))
        return false;
    record->id = column_integer(&row);
    record->name = xstrdup(column_text(&row));
    record->spec = column_json(&row);
    record->seed = column_integer(&row);
    record->cwd = xstrdup(column_text(&row));
    record->environment = column_json(&row);
    record->created = column_real(&row);
    return true;
}

bool store_has_study(struct store *store, const char *name)
{
    struct row row = QUERY(store, "SELECT 1 FROM studies WHERE name = ?", TEXT(name));
    return next_row(&row);
}

void store_insert_study(struct store *store, struct study_record *record)
{
    EXECUTE(store, "INSERT INTO studies (name, spec, seed, cwd, created) VALUES (?, ?, ?, ?, ?)",
            TEXT(record->name), JSON(record->spec), INTEGER(record->seed), TEXT(record->cwd),
            REAL(record->created));
    record->id = sqlite3_last_insert_rowid(store->database);
    if (record->environment)
        EXECUTE(store, "INSERT INTO environments VALUES (?, ?)", INTEGER(record->id),
                JSON(record->environment));
}

void store_update_spec(struct store *store, int64_t study, const json_t *spec, int64_t seed)
{
    EXECUTE(store, "UPDATE studies SET spec = ?, seed = ? WHERE id = ?", JSON(spec), INTEGER(seed),
            INTEGER(study));
}

#define PROGRESS_COLUMNS                                                                           \
    "state, reason, warning, revision, seconds, queued, running, complete, pruned, failed, "       \
    "cancelled, best_trial, best_loss, budget_trials, budget_seconds, forgiven, used_up, "         \
    "space_since, length_since"

void store_load_progress(struct store *store, int64_t study, struct progress *progress)
{
    *progress = (struct progress){.state = STUDY_DELETED, .best_loss = NAN};
    struct row row =
        QUERY(store, "SELECT " PROGRESS_COLUMNS " FROM progress WHERE study = ?", INTEGER(study));
    if (!next_row(&row))
        return;
    progress->state = column_choice(&row, study_state_names, STUDY_STATES);
    snprintf(progress->reason, sizeof progress->reason, "%s", column_text(&row));
    snprintf(progress->warning, sizeof progress->warning, "%s", column_text(&row));
    progress->revision = column_integer(&row);
    progress->seconds = column_real(&row);
    for (int state = 0; state < TRIAL_STATES; state++)
        progress->counts[state] = column_integer(&row);
    progress->best_trial = column_integer(&row);
    progress->best_loss = column_real(&row);
    progress->budget_trials = column_integer(&row);
    progress->budget_seconds = column_real(&row);
    progress->forgiven = column_integer(&row);
    progress->used_up = column_integer(&row);
    progress->space_since = column_integer(&row);
    progress->length_since = column_integer(&row);
}

void store_save_progress(struct store *store, int64_t study, const struct progress *progress)
{
    const int64_t *counts = progress->counts;
    EXECUTE(store,
            "REPLACE INTO progress (study, " PROGRESS_COLUMNS ") "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            INTEGER(study), TEXT(study_state_names[progress->state]), TEXT(progress->reason),
            TEXT(progress->warning), INTEGER(progress->revision), REAL(progress->seconds),
            INTEGER(counts[TRIAL_QUEUED]), INTEGER(counts[TRIAL_RUNNING]),
            INTEGER(counts[TRIAL_COMPLETE]), INTEGER(counts[TRIAL_PRUNED]),
            INTEGER(counts[TRIAL_FAILED]), INTEGER(counts[TRIAL_CANCELLED]),
            INTEGER(progress->best_trial), REAL(progress->best_loss),
            INTEGER(progress->budget_trials), REAL(progress->budget_seconds),
            INTEGER(progress->forgiven), INTEGER(progress->used_up), INTEGER(progress->space_since),
            INTEGER(progress->length_since));
}

void store_hide_study(struct store *store, int64_t study)
{
    EXECUTE(store, "UPDATE studies SET name = NULL WHERE id = ?", INTEGER(study));
}

bool store_purge_study(struct store *store, int64_t study)
{
    if (EXECUTE(
            store,
            "DELETE FROM trials WHERE rowid IN (SELECT rowid FROM trials WHERE study = ? LIMIT ?)",
            INTEGER(study), INTEGER(PURGED_AT_ONCE)) == PURGED_AT_ONCE)
        return false;
    EXECUTE(store, "DELETE FROM studies WHERE id = ?", INTEGER(study));
    return true;
}
