/* What holds for every sampler. study_ask checks each point against the space. */
#include "core/memory.h"
#include "core/model/question.h"
#include "tests/unit/search/study.h"

#include <float.h>

#define MIXED_PARAMETERS(rate)                                                                     \
    "'parameters': {'kind': ['a', 'b', 'c'], 'rate': " rate ","                                    \
    " 'units': {'type': 'int', 'low': 1, 'high': 500, 'log': true},"                               \
    " 'deep': {'type': 'bool', 'when': {'kind': ['a', 'b']}},"                                     \
    " 'drop': {'type': 'float', 'low': 0, 'high': 0.6, 'step': 0.1, 'when': {'deep': [true]}},"    \
    " 'batch': {'type': 'ordinal', 'values': [8, 32, 128], 'when': {'kind': ['c']}},"              \
    " 'only': ['one']}"
#define MIXED MIXED_PARAMETERS("{'type': 'float', 'low': 1e-5, 'high': 1, 'log': true}")
#define STEPPED MIXED_PARAMETERS("[0.001, 0.01, 0.1]")
#define GOALS TWO_OBJECTIVES ", 'constraints': [{'metric': 'c', 'max': 0}]"

/* 1 + 5 + 5 * 3 points. */
#define SMALL                                                                                      \
    "'parameters': {'kind': ['a', 'b', 'c'],"                                                      \
    " 'n': {'type': 'int', 'low': 1, 'high': 5, 'when': {'kind': ['b', 'c']}},"                    \
    " 'm': {'type': 'ordinal', 'values': [1, 2, 4], 'when': {'kind': ['c']}}}"

static bool never_repeats(enum sampler_kind kind)
{
    return kind != SAMPLER_RANDOM && kind != SAMPLER_MANUAL;
}

static struct study *mixed(enum sampler_kind kind, int64_t seed, const char *more)
{
    AUTO_FREE char *keys = xasprintf("%s%s", kind == SAMPLER_GRID ? STEPPED : MIXED, more);
    return study_create(kind, seed, keys);
}

static void smooth(struct observation *trial)
{
    trial->losses[0] = trial->unit[0] + pow(fmax(trial->unit[1], 0) - 0.3, 2);
}

static void eventful(struct observation *trial)
{
    static const enum trial_state states[] = {TRIAL_CANCELLED, TRIAL_COMPLETE, TRIAL_FAILED,
                                              TRIAL_COMPLETE, TRIAL_PRUNED};
    trial->state = states[trial->trial % COUNT(states)];
    trial->seconds = trial->unit[2];
    trial->step = 2;
    if (trial->state == TRIAL_COMPLETE || trial->state == TRIAL_PRUNED)
        smooth(trial);
}

static void eventful_goals(struct observation *trial)
{
    eventful(trial);
    trial->losses[1] = trial->unit[2] - trial->losses[0];
    trial->excess[0] = trial->state == TRIAL_COMPLETE ? trial->unit[1] - 0.6 : NAN;
}

static void add_drawn(struct study *study, trial_function *function, size_t count)
{
    struct random random = random_stream(7, study->history->count);
    double point[MOST_AXES];
    for (size_t i = 0; i < count; i++) {
        point_draw(study->spec->space, &random, point);
        function(history_append(study->history, point, true));
    }
}

static void mend_failures(struct history *history)
{
    for (size_t i = 0, count = history->count; i < count; i++) {
        if (history->observations[i].state != TRIAL_FAILED)
            continue;
        struct observation *rerun = history_append(history, history->observations[i].point, true);
        for (size_t k = 0; k < history->objective_count; k++)
            rerun->losses[k] = (double)i;
    }
}

static void compare_with_restarts(enum sampler_kind kind, const char *more,
                                  trial_function *function)
{
    struct study *earlier = mixed(SAMPLER_RANDOM, 9, more);
    study_run(earlier, function, kind == SAMPLER_GRID ? 0 : 20);
    struct study *pair[] = {mixed(kind, 1, more), mixed(kind, 1, more)};
    for (size_t trial = 0; trial < 36; trial++) {
        uint64_t hashes[2];
        study_restart(pair[1]);
        for (size_t i = 0; i < 2; i++) {
            study_warm_start(pair[i], earlier);
            pair[i]->question.time_spent = (double)trial / 30;
            if (trial == 14)
                mend_failures(pair[i]->history);
            if (trial == 28 || trial == 32) /* far past what any model holds at once */
                add_drawn(pair[i], function, 400);
            hashes[i] = space_hash(pair[i]->spec->space, study_ask(pair[i]));
            if (trial >= 2)
                study_tell(pair[i], function);
        }
        if (hashes[0] != hashes[1])
            fail_msg("%s differs at trial %zu", sampler_names[kind], trial);
    }
    study_destroy(pair[0]);
    study_destroy(pair[1]);
    study_destroy(earlier);
}

static void a_restart_changes_nothing(void **state)
{
    for (enum sampler_kind kind = 0; kind < SAMPLER_KINDS; kind++) {
        compare_with_restarts(kind, ", 'max_steps': 10", eventful);
        compare_with_restarts(kind, ", " GOALS, eventful_goals);
    }
}

static void the_seed_matters(void **state)
{
    for (enum sampler_kind kind = 0; kind < SAMPLER_KINDS; kind++) {
        if (kind == SAMPLER_GRID || kind == SAMPLER_MANUAL)
            continue;
        struct study *one = mixed(kind, 1, ""), *other = mixed(kind, 2, "");
        study_run(one, smooth, 3);
        study_run(other, smooth, 3);
        assert_false(history_contains(one->history, other->history->observations[2].point));
        study_destroy(one);
        study_destroy(other);
    }
}

static void a_finite_space_is_used_up_without_repeats(void **state)
{
    for (enum sampler_kind kind = 0; kind < SAMPLER_KINDS; kind++) {
        for (size_t ahead = 0; never_repeats(kind) && ahead <= 12; ahead += 6) {
            struct study *study = study_create(kind, 3, SMALL);
            for (size_t i = 0; i < ahead; i++)
                study_ask(study);
            study_run(study, smooth, 21 - ahead);
            for (size_t i = 0; i < ahead; i++)
                study_tell(study, smooth);
            assert_int_equal(history_distinct(study->history), 21);
            study_ask(study);
            study_destroy(study);
        }
    }
}

static void slope(struct observation *trial)
{
    trial->losses[0] = trial->unit[0];
}

static void an_optimum_on_the_edge_is_not_repeated(void **state)
{
    for (enum sampler_kind kind = 0; kind < SAMPLER_KINDS; kind++) {
        if (!never_repeats(kind) || kind == SAMPLER_GRID)
            continue;
        struct study *study = study_create(kind, 1, "'parameters': {'x': " UNIT "}");
        study_run(study, slope, 40);
        assert_int_equal(history_distinct(study->history), 40);
        study_destroy(study);
    }
}

static void defaults_come_first(void **state)
{
    for (enum sampler_kind kind = 0; kind < SAMPLER_KINDS; kind++) {
        struct study *study = study_create(
            kind, 1,
            "'parameters': {'kind': ['a', 'b', 'c'], 'n': {'type': 'int', 'low': 0, 'high': 99,"
            " 'default': 7, 'when': {'kind': ['c']}}}");
        const double *point = study_ask(study);
        assert_true(point[0] == 2 && point[1] == 7);
        point = study_ask(study);
        assert_true(!never_repeats(kind) || point[1] != 7);
        study_destroy(study);
    }
}

static void always_fails(struct observation *trial)
{
    trial->state = TRIAL_FAILED;
}

static void always_cancelled(struct observation *trial)
{
    trial->state = TRIAL_CANCELLED;
}

static void always_equal(struct observation *trial)
{
    trial->losses[0] = trial->losses[1] = trial->excess[0] = 1;
}

static void always_pruned(struct observation *trial)
{
    trial->state = TRIAL_PRUNED;
    trial->losses[0] = trial->trial % 3 ? trial->unit[1] : NAN;
    trial->losses[1] = trial->trial % 2 ? trial->unit[2] : NAN;
}

static void extreme(struct observation *trial)
{
    static const double values[] = {DBL_MAX, -DBL_MAX, 0, DBL_TRUE_MIN, 1e-300, 1, DBL_MAX};
    trial->losses[0] = values[trial->trial % 7];
    trial->losses[1] = values[trial->trial % 5];
    trial->excess[0] = values[trial->trial % 6];
    trial->seconds = fabs(values[trial->trial % 4]);
}

static void degenerate_results_do_no_harm(void **state)
{
    trial_function *const functions[] = {always_fails, always_cancelled, always_equal,
                                         always_pruned, extreme};
    for (enum sampler_kind kind = 0; kind < SAMPLER_KINDS; kind++) {
        for (size_t i = 0; i < COUNT(functions); i++) {
            struct study *study = mixed(kind, 1, ", " GOALS), *next = mixed(kind, 2, ", " GOALS);
            study->question.time_spent = 0.5;
            study_run(study, functions[i], 16);
            assert_true(!never_repeats(kind) || history_distinct(study->history) == 16);
            study_warm_start(next, study);
            study_run(next, eventful_goals, 8);
            study_destroy(next);
            study_destroy(study);
        }
    }
}

static void trials_of_an_earlier_space_do_no_harm(void **state)
{
    const double points[][7] = {
        {NAN, NAN, NAN, NAN, NAN, NAN, NAN}, {0, 1e300, 1e9, 1, -5, NAN, 0},
        {2, 1e-300, 0.01, NAN, NAN, 1.5, 0}, {1, NAN, 2.5, 1, 1e308, NAN, NAN},
        {2, 0.1, 9, NAN, NAN, -1, 0},        {2, 0.1, 9, NAN, NAN, 3, 0},
    };
    for (enum sampler_kind kind = 0; kind < SAMPLER_KINDS; kind++) {
        struct study *study = mixed(kind, 1, ""), *next = mixed(kind, 2, "");
        for (size_t i = 0; i < 2 * COUNT(points); i++)
            history_append(study->history, points[i % COUNT(points)], false)->losses[0] =
                (double)i - 20;
        study->pending[study->question.pending_count++] = points[3];
        study->question.time_spent = 0.1;
        for (size_t i = 0; i < 10; i++)
            study_ask(study);
        study_warm_start(next, study);
        study_run(next, smooth, 10);
        study_destroy(next);
        study_destroy(study);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_restart_changes_nothing),
        cmocka_unit_test(the_seed_matters),
        cmocka_unit_test(a_finite_space_is_used_up_without_repeats),
        cmocka_unit_test(an_optimum_on_the_edge_is_not_repeated),
        cmocka_unit_test(defaults_come_first),
        cmocka_unit_test(degenerate_results_do_no_harm),
        cmocka_unit_test(trials_of_an_earlier_space_do_no_harm),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
