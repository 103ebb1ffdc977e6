#include "daemon/search/fresh_start.h"

#include "core/memory.h"
#include "core/model/question.h"
#include "core/model/standing.h"

/* A study is stuck after so many trials close to its best without a real gain, which is a share of
 * the way from a good one of its first results to the best. Trials farther off do not count: noise
 * or coarse levels keep a search moving by themselves. */
enum { PATIENCE = 20, PATIENCE_A_PARAMETER = 3, FIRST_RESULTS = 15 };
constexpr double closeness = 0.3;
constexpr double real_gain = 0.001;

/* A fresh search draws its first trials at random. It ends after so many that fail to close a share
 * of its gap to the study's best or to the constraints, or once its own best is this little remote
 * from that one. */
enum { DRAWS = 5, FRESH_PATIENCE = 8, FRESH_PATIENCE_A_PARAMETER = 2 };
constexpr double gap_share = 0.1;
constexpr double same_valley = 6;

/* A fresh search forgets the study's results, but keeps clear of the failures among its latest. */
enum { REMEMBERED_TRIALS = 1000, MOST_DRAWS = 32 };

/* What a stuck study's trials do in turn. Their number is odd, since the models take turns too. */
enum turn { TURN_USUAL, TURN_REDRAW, TURN_FRESH, TURNS = 5 };

/* How a search has gone. Its trials are copies, since a history's own move as it grows. */
struct record {
    struct observation best, mark; /* the second made the latest real gain */
    size_t results, idle;
};

struct fresh_starts {
    const struct sampler_type *sampler;
    const struct spec *spec;
    size_t seen;
    double first_losses[FIRST_RESULTS], good_loss;
    struct record study, fresh;
    struct history history; /* of the fresh search; it borrows all but the array from the study's */
    void *state;            /* of its sampler, or nullptr */
};

struct fresh_starts *fresh_starts_create(const struct sampler_type *sampler,
                                         const struct spec *spec)
{
    struct fresh_starts *starts = NEW(struct fresh_starts, 1);
    *starts = (struct fresh_starts){
        .sampler = sampler,
        .spec = spec,
        .history = {.space = spec->space,
                    .objective_count = 1,
                    .constraint_count = spec->goals.constraint_count},
    };
    return starts;
}

static void end_search(struct fresh_starts *starts)
{
    if (starts->state)
        starts->sampler->destroy(starts->state);
    starts->state = nullptr;
    starts->history.count = 0;
    starts->fresh = (struct record){};
}

void fresh_starts_destroy(struct fresh_starts *starts)
{
    if (!starts)
        return;
    end_search(starts);
    free(starts->history.observations);
    free(starts);
}

static bool is_real_gain(const struct history *history, const struct observation *trial,
                         const struct observation *mark, double least_gain)
{
    double violation = standing_violation(history, trial),
           before = standing_violation(history, mark);
    if (violation || before)
        return violation < (1 - gap_share) * before;
    return trial->losses[0] < mark->losses[0] - fabs(least_gain);
}

static void note_result(struct record *record, const struct history *history,
                        const struct observation *trial, double least_gain)
{
    bool is_first = !record->results++;
    if (is_first || standing_dominates(history, trial, &record->best))
        record->best = *trial;
    if (is_first || is_real_gain(history, trial, &record->mark, least_gain)) {
        record->mark = *trial;
        record->idle = 0;
    }
}

static bool is_near_best(const struct fresh_starts *starts, const double *unit, double remoteness)
{
    return units_lie_within(starts->spec->space, unit, starts->study.best.unit, remoteness);
}

static void follow_study(struct fresh_starts *starts, const struct observation *trial)
{
    struct record *study = &starts->study;
    study->idle += study->results && is_near_best(starts, trial->unit, closeness);
    if (trial->state != TRIAL_COMPLETE)
        return;
    if (study->results < FIRST_RESULTS) {
        starts->first_losses[study->results] = trial->losses[0];
        starts->good_loss = finite_quantile(starts->first_losses, study->results + 1, 0.25);
    }
    note_result(study, &starts->history, trial, real_gain * (starts->good_loss - trial->losses[0]));
}

static bool is_stuck(const struct fresh_starts *starts)
{
    return starts->study.idle >= PATIENCE + PATIENCE_A_PARAMETER * starts->spec->space->count;
}

/* Far from the best, most trials may be pruned, so their latest losses count too. */
static void follow_search(struct fresh_starts *starts, const struct observation *trial)
{
    struct history *history = &starts->history;
    struct record *fresh = &starts->fresh;
    RESERVE(history->observations, history->capacity, history->count + 1);
    history->observations[history->count++] = *trial;
    fresh->idle++;
    if (isfinite(trial->losses[0]))
        note_result(fresh, history, trial,
                    gap_share * (trial->losses[0] - starts->study.best.losses[0]));
    if (fresh->idle > FRESH_PATIENCE + FRESH_PATIENCE_A_PARAMETER * history->space->count ||
        (fresh->results > DRAWS && is_near_best(starts, fresh->best.unit, same_valley)))
        end_search(starts);
}

static void follow(struct fresh_starts *starts, const struct history *history)
{
    for (; starts->seen < history->count; starts->seen++) {
        const struct observation *trial = &history->observations[starts->seen];
        if (era_is_stale(history, trial) || trial->state == TRIAL_CANCELLED)
            continue;
        follow_study(starts, trial);
        /* A changed space gets its own chance. */
        if (trial->trial < history->space_since)
            starts->study.idle = 0;
        if (!is_stuck(starts))
            end_search(starts);
        else if (trial->trial % TURNS >= TURN_FRESH)
            follow_search(starts, trial);
    }
}

/* Where parameters act separately, one may be in the wrong valley while the rest are right. */
static void redraw_one(const struct space *space, const double *best, struct random *random,
                       double *point)
{
    AUTO_FREE double *unit = xmemdup(best, space->count * sizeof *unit);
    unit[random_below(random, space->count)] = NAN;
    point_draw_rest(space, unit, random, point);
}

static void ask_sampler(struct fresh_starts *starts, struct question question, double *point)
{
    starts->history.tried = question.history->tried;
    question.history = &starts->history;
    question.related_count = 0;
    question.ignores_defaults = true;
    if (!starts->state)
        starts->state = starts->sampler->create(starts->spec);
    starts->sampler->propose(starts->state, &question, point);
}

static bool is_likely_to_fail(const struct history *history, const double *point)
{
    const struct observation *latest[REMEMBERED_TRIALS];
    size_t count = 0, failures = 0;
    for (size_t i = history->count; i-- && count < REMEMBERED_TRIALS;) {
        const struct observation *trial = &history->observations[i];
        failures += trial->state == TRIAL_FAILED;
        if (trial->state != TRIAL_CANCELLED)
            latest[count++] = trial;
    }
    return failures && point_is_nearest_to_a_failure(history->space, point, latest, count);
}

bool fresh_starts_propose(struct fresh_starts *starts, const struct question *question,
                          double *point)
{
    const struct history *history = question->history;
    if (history->objective_count > 1 || question->is_pinned)
        return false;
    follow(starts, history);
    if (!is_stuck(starts) || question->trial % TURNS == TURN_USUAL)
        return false;
    struct random random = question_random(question);
    for (int draws = 0; draws < MOST_DRAWS; draws++) {
        if (question->trial % TURNS == TURN_REDRAW)
            redraw_one(history->space, starts->study.best.unit, &random, point);
        else if (draws || starts->fresh.results < DRAWS)
            point_draw(history->space, &random, point);
        else
            ask_sampler(starts, *question, point);
        if (!is_likely_to_fail(history, point))
            return true;
    }
    return false;
}
