/* That a long search does not stay in a local optimum, and that others are left alone. */
#include "core/memory.h"
#include "core/model/question.h"
#include "daemon/search/fresh_start.h"
#include "tests/unit/search/study.h"
#include "tpe/tpe.h"

#define CUBE(x) "'parameters': {'x': " x ", 'y': " UNIT ", 'z': " UNIT "}"
#define GUESSED "{'type': 'float', 'low': 0, 'high': 1, 'default': 0.6}"

enum { SEEDS = 4, LONG_ENOUGH = 60 };

static double squared_distance(const double *x, double a, double b, double c)
{
    return pow(x[0] - a, 2) + pow(x[1] - b, 2) + pow(x[2] - c, 2);
}

/* A wide valley about the centre, and a deeper one in a corner. */
static void two_valleys(struct observation *trial)
{
    trial->losses[0] = fmin(0.2 + squared_distance(trial->point, 0.6, 0.6, 0.5),
                            6 * squared_distance(trial->point, 0.12, 0.15, 0.85));
}

/* Only two islands meet the constraint, and the one at the centre is worse. */
static void two_islands(struct observation *trial)
{
    double far = squared_distance(trial->point, 0.15, 0.15, 0.8);
    trial->losses[0] = fmin(far, 0.2 + squared_distance(trial->point, 0.6, 0.6, 0.5));
    trial->excess[0] = fmin(far, squared_distance(trial->point, 0.6, 0.6, 0.5)) - 0.01;
}

static void assert_optimum_is_found(const char *keys, trial_function *function)
{
    static const enum sampler_kind models[] = {SAMPLER_AUTO, SAMPLER_TPE};
    for (size_t i = 0; i < COUNT(models); i++) {
        for (int64_t seed = 0; seed < SEEDS; seed++) {
            struct study *study = study_create(models[i], seed, keys);
            for (int64_t ahead = 0; ahead < 2 * seed; ahead++)
                study_ask(study);
            while (study_best(study) > 0.02 && study->history->count < 1000)
                study_run(study, function, 1);
            assert_true(study_best(study) <= 0.02);
            study_destroy(study);
        }
    }
}

static void the_deeper_valley_is_found(void **state)
{
    assert_optimum_is_found(CUBE(GUESSED), two_valleys);
}

static void the_better_island_is_found(void **state)
{
    assert_optimum_is_found(CUBE(UNIT) ", 'constraints': [{'metric': 'c', 'max': 0}]", two_islands);
}

static void eventful(struct observation *trial)
{
    static const enum trial_state states[] = {TRIAL_COMPLETE, TRIAL_PRUNED,   TRIAL_COMPLETE,
                                              TRIAL_FAILED,   TRIAL_COMPLETE, TRIAL_CANCELLED};
    trial->state = states[trial->trial % COUNT(states)];
    if (trial->state == TRIAL_COMPLETE || trial->state == TRIAL_PRUNED)
        two_valleys(trial);
}

/* Trials that lie ever farther from a first one, up to a distance, and never beat it. */
static void add_in_vain(struct study *study, double distance)
{
    for (int i = 0; i < LONG_ENOUGH; i++) {
        double point[] = {0.6 - (i ? distance * (1 + i / (double)LONG_ENOUGH) / 2 : 0), 0.6, 0.5};
        two_valleys(history_append(study->history, point, true));
    }
    study->question.trial = LONG_ENOUGH;
}

static void a_stuck_study_redraws_each_parameter_alone(void **state)
{
    struct study *study = study_create(SAMPLER_TPE, 1, CUBE(UNIT));
    add_in_vain(study, 0.01);
    const double *best = study->history->observations->point;
    unsigned alone = 0;
    for (size_t trial = 0; trial < 100; trial++) {
        const double *point = study_ask(study);
        study->question.pending_count = 0;
        unsigned changed = 0;
        for (size_t i = 0; i < 3; i++)
            changed |= (unsigned)(point[i] != best[i]) << i;
        alone |= changed & (changed - 1) ? 0 : changed;
    }
    assert_int_equal(alone, 0b111);
    study_destroy(study);
}

static void a_restart_of_the_daemon_changes_nothing(void **state)
{
    struct study *pair[2];
    for (size_t i = 0; i < 2; i++)
        add_in_vain(pair[i] = study_create(SAMPLER_AUTO, 1, CUBE(GUESSED)), 0.01);
    for (size_t trial = 0; trial < 100; trial++) {
        study_restart(pair[1]);
        assert_true(point_equals(pair[0]->spec->space, study_ask(pair[0]), study_ask(pair[1])));
        for (size_t i = 0; i < 2 && trial >= 2; i++)
            study_tell(pair[i], eventful);
    }
    study_destroy(pair[0]);
    study_destroy(pair[1]);
}

static bool starts_afresh(double distance, int64_t space_since)
{
    struct study *study = study_create(SAMPLER_TPE, 1, CUBE(UNIT));
    struct fresh_starts *starts = fresh_starts_create(&sampler_tpe, study->spec);
    study->history->space_since = space_since;
    add_in_vain(study, distance);
    double point[MOST_AXES];
    study->question.trial += 2;
    bool answer = fresh_starts_propose(starts, &study->question, point);
    fresh_starts_destroy(starts);
    study_destroy(study);
    return answer;
}

static void only_crowded_trials_of_the_present_space_count(void **state)
{
    assert_true(starts_afresh(0.01, 0));
    assert_false(starts_afresh(0.4, 0));
    assert_false(starts_afresh(0.01, LONG_ENOUGH));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_deeper_valley_is_found),
        cmocka_unit_test(the_better_island_is_found),
        cmocka_unit_test(a_stuck_study_redraws_each_parameter_alone),
        cmocka_unit_test(a_restart_of_the_daemon_changes_nothing),
        cmocka_unit_test(only_crowded_trials_of_the_present_space_count),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
