#include "store/trials.h"

#include "core/memory.h"
#include "store/pareto.h"
#include "store/query.h"

#include <inttypes.h>
#include <math.h>

void trials_add(struct trials *trials, struct trial *trial)
{
    RESERVE(trials->items, trials->capacity, trials->count + 1);
    trials->items[trials->count++] = trial;
}

void trials_clear(struct trials *trials)
{
    for (size_t i = 0; i < trials->count; i++)
        trial_destroy(trials->items[i]);
    free(trials->items);
    *trials = (struct trials){};
}

static double ranking_loss(const struct goals *goals, const json_t *metrics)
{
    return goals_feasible(goals, metrics) ? goals_loss(goals, 0, metrics) : NAN;
}

#define CHANGING_COLUMNS                                                                           \
    "state, metrics, step, line, error, seconds, started, finished, finish_order, lost, folder, "  \
    "command, token, seed, told, given_up, second_try"
#define WRITTEN_COLUMNS "(" CHANGING_COLUMNS ", value, loss"
#define WRITTEN_VALUES "(?, ?, ?, ?, ?, ?, ?, ?, nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?"
#define SELECT_TRIALS                                                                              \
    "SELECT trial, params, json_valid(params), " CHANGING_COLUMNS " FROM trials WHERE study = ?1 "

static void write_trial(struct store *store, const char *sql, int64_t study,
                        const struct goals *goals, const struct trial *trial)
{
    AUTO_JSON json_t *value = goals_value(goals, trial->metrics);
    double loss = trial->state == TRIAL_COMPLETE ? ranking_loss(goals, trial->metrics) : NAN;
    EXECUTE(store, sql, TEXT(trial_state_names[trial->state]), JSON(trial->metrics),
            REAL(trial->step), TEXT(trial->line), TEXT(trial->error), REAL(trial->seconds),
            REAL(trial->started), REAL(trial->finished), INTEGER(trial->order),
            INTEGER(trial->lost), TEXT(trial->folder), JSON(trial->command), TEXT(trial->token),
            INTEGER(trial->seed), INTEGER(trial->told), INTEGER(trial->was_given_up),
            INTEGER(trial->is_second_try), JSON(value), REAL(loss), INTEGER(study),
            INTEGER(trial->number), TEXT(trial->params));
}

void store_insert_trial(struct store *store, int64_t study, const struct goals *goals,
                        const struct trial *trial)
{
    write_trial(store,
                "INSERT INTO trials " WRITTEN_COLUMNS ", study, trial, params) "
                "VALUES " WRITTEN_VALUES ", ?, ?, ?)",
                study, goals, trial);
}

void store_update_trial(struct store *store, int64_t study, const struct goals *goals,
                        const struct trial *trial)
{
    write_trial(store,
                "UPDATE trials SET " WRITTEN_COLUMNS ") = " WRITTEN_VALUES ") "
                "WHERE study = ? AND trial = ?",
                study, goals, trial);
}

static struct trial *read_trial(struct row *row)
{
    int64_t number = column_integer(row);
    struct trial *trial = trial_create(number, xstrdup(column_json_text(row)));
    trial->state = column_choice(row, trial_state_names, TRIAL_STATES);
    trial->metrics = column_json(row);
    trial->step = column_real(row);
    trial->line = xstrdup(column_text(row));
    trial->error = xstrdup(column_text(row));
    trial->seconds = column_real(row);
    trial->started = column_real(row);
    trial->finished = column_real(row);
    trial->order = column_integer(row);
    trial->lost = column_integer(row);
    trial->folder = xstrdup(column_text(row));
    trial->command = column_json(row);
    trial->token = xstrdup(column_text(row));
    trial->seed = column_integer(row);
    trial->told = column_integer(row);
    trial->was_given_up = column_integer(row);
    trial->is_second_try = column_integer(row);
    return trial;
}

static void read_trials(struct row row, struct trials *found)
{
    while (next_row(&row))
        trials_add(found, read_trial(&row));
}

struct trial *store_get_trial(struct store *store, int64_t study, int64_t number,
                              struct error *error)
{
    struct row row = QUERY(store, SELECT_TRIALS "AND trial = ?", INTEGER(study), INTEGER(number));
    if (next_row(&row))
        return read_trial(&row);
    fail_as(error, ERROR_NOT_FOUND, "the study has no trial %" PRId64, number);
    return nullptr;
}

int64_t store_find_token(struct store *store, int64_t study, const char *token)
{
    struct row row = QUERY(
        store, "SELECT trial FROM trials WHERE study = ? AND finish_order IS NULL AND token = ?",
        INTEGER(study), TEXT(token));
    return next_row(&row) ? column_integer(&row) : -1;
}

void store_each_trial(struct store *store, int64_t study, int64_t after, enum trial_state state,
                      bool (*visit)(void *context, const struct trial *trial), void *context)
{
    const char *name = state < TRIAL_STATES ? trial_state_names[state] : nullptr;
    struct row row =
        trial_is_finished(state)
            ? QUERY(store,
                    SELECT_TRIALS "AND trial > ? AND state = coalesce(?, state) ORDER BY trial",
                    INTEGER(study), INTEGER(after), TEXT(name))
            : QUERY(store,
                    SELECT_TRIALS "AND finish_order IS NULL AND +trial > ? AND state = ? "
                                  "ORDER BY +trial",
                    INTEGER(study), INTEGER(after), TEXT(name));
    for (bool wants_more = true; wants_more && next_row(&row);) {
        struct trial *trial = read_trial(&row);
        wants_more = visit(context, trial);
        trial_destroy(trial);
    }
}

void store_each_point(struct store *store, int64_t study,
                      void (*visit)(void *context, const json_t *params), void *context)
{
    struct row row =
        QUERY(store, "SELECT DISTINCT params FROM trials WHERE study = ?", INTEGER(study));
    while (next_row(&row)) {
        AUTO_JSON json_t *params = column_json(&row);
        visit(context, params);
    }
}

void store_finished_after(struct store *store, int64_t study, int64_t order, int64_t limit,
                          struct trials *found)
{
    read_trials(QUERY(store, SELECT_TRIALS "AND finish_order > ? ORDER BY finish_order LIMIT ?",
                      INTEGER(study), INTEGER(order), INTEGER(limit)),
                found);
}

void store_latest_read(struct store *store, int64_t study, struct trials *found)
{
    read_trials(QUERY(store,
                      SELECT_TRIALS "AND state = 'complete' AND line IS NOT NULL "
                                    "ORDER BY finish_order DESC LIMIT 1",
                      INTEGER(study)),
                found);
}

void store_latest(struct store *store, int64_t study, enum trial_state state, struct trials *found)
{
    read_trials(QUERY(store, SELECT_TRIALS "AND state = ? ORDER BY finish_order DESC LIMIT 1",
                      INTEGER(study), TEXT(trial_state_names[state])),
                found);
}

void store_last_of_points(struct store *store, int64_t study, enum trial_state state, int64_t after,
                          struct trials *found)
{
    read_trials(QUERY(store,
                      SELECT_TRIALS
                      "AND state = ? AND finish_order > ? AND trial IN "
                      "(SELECT max(trial) FROM trials WHERE study = ?1 GROUP BY params) "
                      "ORDER BY trial",
                      INTEGER(study), TEXT(trial_state_names[state]), INTEGER(after)),
                found);
}

void store_unfinished(struct store *store, int64_t study, struct trials *found)
{
    /* The plus keeps SQLite from walking every trial by number. */
    read_trials(
        QUERY(store, SELECT_TRIALS "AND finish_order IS NULL ORDER BY +trial", INTEGER(study)),
        found);
}

void store_second_tries(struct store *store, int64_t study, struct trials *found)
{
    read_trials(QUERY(store,
                      SELECT_TRIALS "AND finish_order IS NULL AND second_try ORDER BY +trial",
                      INTEGER(study)),
                found);
}

static void read_pareto_set(struct store *store, int64_t study, const struct goals *goals,
                            int64_t limit, struct trials *found)
{
    size_t count;
    AUTO_FREE int64_t *numbers = store_pareto_set(store, study, goals, (size_t)limit, &count);
    for (size_t i = 0; i < count; i++)
        read_trials(
            QUERY(store, SELECT_TRIALS "AND trial = ?", INTEGER(study), INTEGER(numbers[i])),
            found);
}

void store_best(struct store *store, int64_t study, const struct goals *goals, int64_t limit,
                struct trials *found)
{
    if (goals->objective_count > 1)
        read_pareto_set(store, study, goals, limit, found);
    else
        read_trials(QUERY(store, SELECT_TRIALS "AND loss IS NOT NULL ORDER BY loss, trial LIMIT ?",
                          INTEGER(study), INTEGER(limit)),
                    found);
}

#define BEST_AND_LATEST(merit)                                                                     \
    "AND finish_order IN (SELECT * FROM (SELECT finish_order FROM trials "                         \
    "  WHERE study = ?1 AND loss IS NOT NULL ORDER BY " merit ", trial LIMIT ?2) UNION "           \
    "SELECT * FROM (SELECT finish_order FROM trials "                                              \
    "  WHERE study = ?1 ORDER BY finish_order DESC LIMIT ?3)) "                                    \
    "ORDER BY finish_order"

void store_digest(struct store *store, int64_t study, const struct objective *merit, int64_t best,
                  int64_t latest, struct trials *found)
{
    static const char by_loss[] = SELECT_TRIALS BEST_AND_LATEST("loss");
    static const char by_metric[] =
        SELECT_TRIALS BEST_AND_LATEST("?4 * (SELECT atom FROM json_each(metrics) WHERE key = ?5)");
    read_trials(QUERY(store, merit ? by_metric : by_loss, INTEGER(study), INTEGER(best),
                      INTEGER(latest), INTEGER(merit && merit->maximize ? -1 : 1),
                      TEXT(merit ? merit->metric : nullptr)),
                found);
}

void store_rank_trials(struct store *store, int64_t study, const struct goals *goals)
{
    struct row row =
        QUERY(store,
              "SELECT rowid, metrics FROM trials WHERE study = ? AND state = 'complete' "
              "ORDER BY trial",
              INTEGER(study));
    while (next_row(&row)) {
        int64_t id = column_integer(&row);
        AUTO_JSON json_t *metrics = column_json(&row);
        EXECUTE(store, "UPDATE trials SET loss = ? WHERE rowid = ?",
                REAL(ranking_loss(goals, metrics)), INTEGER(id));
    }
}
