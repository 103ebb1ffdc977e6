/* That each model learns what it should. The bars are means over a few seeds, and are set where
 * random search falls far short; how well the samplers do is for the benchmarks to say. */
#include "core/memory.h"
#include "core/model/digest.h"
#include "gp/surrogate.h"
#include "tests/unit/search/study.h"

#define CUBE "'parameters': {'x': " UNIT ", 'y': " UNIT ", 'z': " UNIT "}"

enum { SEEDS = 5 };

typedef double experiment(enum sampler_kind kind, int64_t seed);

static void assert_mean_below(experiment *measure, double bar)
{
    static const enum sampler_kind models[] = {SAMPLER_AUTO, SAMPLER_GP, SAMPLER_TPE};
    for (size_t i = 0; i < COUNT(models); i++) {
        double mean = 0;
        for (int64_t seed = 0; seed < SEEDS; seed++)
            mean += measure(models[i], seed) / SEEDS;
        if (!(mean < bar))
            fail_msg("%s: %g is not below %g", sampler_names[models[i]], mean, bar);
    }
}

static double finish(struct study *study, trial_function *function, size_t trials)
{
    study_run(study, function, trials);
    double best = study_best(study);
    study_destroy(study);
    return best;
}

/* The share of the second half of the trials that pass a test. */
static double late_share(struct study *study, trial_function *function, size_t trials,
                         bool (*test)(const struct observation *trial))
{
    study_run(study, function, 2 * trials);
    double count = 0;
    for (size_t i = trials; i < 2 * trials; i++)
        count += test(&study->history->observations[i]);
    study_destroy(study);
    return count / (double)trials;
}

static void bowl(struct observation *trial)
{
    const double *x = trial->point;
    trial->losses[0] = pow(x[0] - 0.2, 2) + pow(x[1] - 0.8, 2) + pow(x[2] - 0.3, 2);
}

static double plain(enum sampler_kind kind, int64_t seed)
{
    return finish(study_create(kind, seed, CUBE), bowl, 50);
}

static void the_optimum_is_found(void **state)
{
    assert_mean_below(plain, 0.004);
    assert_true(plain(SAMPLER_LINEAR, 1) < 0.004);
}

static void by_choice(struct observation *trial)
{
    const double *x = trial->point;
    trial->losses[0] = fmod(7 * x[0] + 3, 20) / 20 + pow(x[1] - 0.8, 2) + pow(x[2] - 0.3, 2);
}

static double among_many_choices(enum sampler_kind kind, int64_t seed)
{
    const char *keys =
        "'parameters': {'c': ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'k', 'l', 'm', "
        "'n', 'o', 'p', 'q', 'r', 's', 't'], 'y': " UNIT ", 'z': " UNIT "}";
    return finish(study_create(kind, seed, keys), by_choice, 100);
}

static void the_first_fair_choice_of_many_is_not_kept(void **state)
{
    assert_mean_below(among_many_choices, 0.025);
}

/* The second choice is the better one, but only far from where the first does well. */
static void by_method(struct observation *trial)
{
    const double *x = trial->point;
    trial->losses[0] = x[0] == 1 ? 3 * (pow(x[1] - 0.9, 2) + pow(x[2] - 0.1, 2))
                                 : 0.1 + 3 * (pow(x[1] - 0.4, 2) + pow(x[2] - 0.6, 2));
}

static double with_shared_parameters(enum sampler_kind kind, int64_t seed)
{
    const char *keys = "'parameters': {'m': ['a', 'b', 'c'], 'y': " UNIT ", 'z': " UNIT "}";
    return finish(study_create(kind, seed, keys), by_method, 100);
}

static void by_branch(struct observation *trial)
{
    const double *x = trial->point;
    trial->losses[0] = x[0] == 1 ? 3 * (pow(x[3] - 0.9, 2) + pow(x[4] - 0.1, 2))
                                 : 0.1 + 3 * (pow(x[1] - 0.4, 2) + pow(x[2] - 0.6, 2));
}

#define OF_A "{'type': 'float', 'low': 0, 'high': 1, 'when': {'m': 'a'}}"
#define OF_B "{'type': 'float', 'low': 0, 'high': 1, 'when': {'m': 'b'}}"

static double with_parameters_of_its_own(enum sampler_kind kind, int64_t seed)
{
    const char *keys = "'parameters': {'m': ['a', 'b'], 'v': " OF_A ", 'w': " OF_A ", 'y': " OF_B
                       ", 'z': " OF_B "}";
    return finish(study_create(kind, seed, keys), by_branch, 100);
}

static void a_choice_that_needs_tuning_gets_it(void **state)
{
    assert_mean_below(with_shared_parameters, 0.04);
    assert_mean_below(with_parameters_of_its_own, 0.04);
}

static void sunken(struct observation *trial)
{
    bowl(trial);
    trial->losses[0] = fmin(trial->losses[0], 0.04);
}

static double on_a_plateau(enum sampler_kind kind, int64_t seed)
{
    return finish(study_create(kind, seed, CUBE), sunken, 100);
}

static void flat_or_crashing(struct observation *trial)
{
    trial->state = trial->point[0] > 0.5 ? TRIAL_FAILED : TRIAL_COMPLETE;
    trial->losses[0] = trial->state == TRIAL_FAILED ? NAN : 1;
}

static bool has_failed(const struct observation *trial)
{
    return trial->state == TRIAL_FAILED;
}

static double crashes_on_a_plateau(enum sampler_kind kind, int64_t seed)
{
    return late_share(study_create(kind, seed, CUBE), flat_or_crashing, 30, has_failed);
}

static void equal_results_send_the_search_elsewhere(void **state)
{
    assert_mean_below(on_a_plateau, 0.01);
    assert_mean_below(crashes_on_a_plateau, 0.25);
}

static void branching(struct observation *trial)
{
    const double *x = trial->point;
    trial->losses[0] = x[0] == 2 ? pow(x[2] - 0.8, 2) + pow(x[3] - 0.3, 2) : 0.3 + fmax(x[1], 0);
}

static double conditional(enum sampler_kind kind, int64_t seed)
{
    return finish(
        study_create(kind, seed,
                     "'parameters': {'kind': ['a', 'b', 'c'],"
                     "'p': {'type': 'float', 'low': 0, 'high': 1, 'when': {'kind': 'a'}},"
                     "'q': {'type': 'float', 'low': 0, 'high': 1, 'when': {'kind': 'c'}},"
                     "'r': {'type': 'float', 'low': 0, 'high': 1, 'when': {'kind': 'c'}}}"),
        branching, 50);
}

static void conditional_parameters_are_modelled(void **state)
{
    assert_mean_below(conditional, 0.002);
}

static bool is_right_of_centre(const struct observation *trial)
{
    return trial->point[0] > 0.5;
}

/* The loss falls towards the region where trials crash. */
static void crashing(struct observation *trial)
{
    if (is_right_of_centre(trial))
        trial->state = TRIAL_FAILED;
    else
        trial->losses[0] = pow(trial->point[0] - 0.45, 2) + pow(trial->point[1] - 0.3, 2);
}

static double crashes(enum sampler_kind kind, int64_t seed)
{
    return late_share(study_create(kind, seed, CUBE), crashing, 20, is_right_of_centre);
}

static void failures_are_avoided(void **state)
{
    assert_mean_below(crashes, 0.25);
}

static void broken(struct observation *trial)
{
    trial->state = TRIAL_FAILED;
}

static void failures_are_forgotten_once_their_values_work(void **state)
{
    struct study *study = study_create(SAMPLER_AUTO, 1, CUBE);
    study_run(study, broken, 4);
    struct history *history = study->history;
    bowl(history_append(history, history->observations[1].point, true));
    broken(history_append(history, history->observations[2].point, true));
    struct digest *digest = digest_create(100);
    digest_update(digest, history, history->count);
    assert_int_equal(digest->count, 5);
    assert_int_equal(digest->members[1]->trial, 2);
    digest_destroy(digest);
    study_destroy(study);
}

/* Pruned trials show the lowest losses of all. */
static void flattering(struct observation *trial)
{
    bowl(trial);
    if (is_right_of_centre(trial)) {
        trial->state = TRIAL_PRUNED;
        trial->losses[0] = -trial->point[0];
    }
}

static double prunings(enum sampler_kind kind, int64_t seed)
{
    return late_share(study_create(kind, seed, CUBE), flattering, 20, is_right_of_centre);
}

static void pruned_trials_do_not_attract(void **state)
{
    assert_mean_below(prunings, 0.3);
}

static void bounded(struct observation *trial)
{
    bowl(trial);
    trial->excess[0] = 0.7 - trial->point[0];
}

static double constrained(enum sampler_kind kind, int64_t seed)
{
    struct study *study =
        study_create(kind, seed, CUBE ", 'constraints': [{'metric': 'x', 'min': 0.7}]");
    return finish(study, bounded, 60) - 0.25;
}

static void constraints_are_met_closely(void **state)
{
    assert_mean_below(constrained, 0.04);
}

/* The curves tell all from the start. Those of the worse trials are cut short. */
static void cut_short(struct study *study, trial_function *function, double bar)
{
    study_ask(study);
    study_tell(study, function);
    struct observation *trial = &study->history->observations[study->history->count - 1];
    bool is_pruned = study->history->count > 1 && trial->losses[0] > bar;
    double end = trial->losses[0];
    trial->state = is_pruned ? TRIAL_PRUNED : TRIAL_COMPLETE;
    trial->curve = curve_create(study->spec, trial->point);
    for (int step = 1; step <= (is_pruned ? 2 : 10); step++) {
        trial->losses[0] = end + 1.0 / step - 0.1;
        curve_extend(trial->curve, step, trial->losses);
    }
}

static double with_curves(struct study *study, trial_function *function, int trials)
{
    for (int i = 0; i < trials; i++)
        cut_short(study, function, study_best(study));
    return finish(study, function, 0);
}

static double mostly_pruned(enum sampler_kind kind, int64_t seed)
{
    return with_curves(study_create(kind, seed, CUBE ", 'max_steps': 10"), bowl, 40);
}

static double pruned_and_constrained(enum sampler_kind kind, int64_t seed)
{
    const char *keys = CUBE ", 'max_steps': 10, 'constraints': [{'metric': 'x', 'min': 0.7}]";
    return with_curves(study_create(kind, seed, keys), bounded, 60) - 0.25;
}

static void pruned_curves_lead_to_the_optimum(void **state)
{
    assert_mean_below(mostly_pruned, 0.004);
    assert_mean_below(pruned_and_constrained, 0.06);
}

static void unbounded(struct observation *trial)
{
    bowl(trial);
    trial->excess[0] = -1;
}

static void just_bounded(struct observation *trial)
{
    bowl(trial);
    trial->excess[0] = 0.3 - trial->point[0];
}

/* The constraint comes by an update, so the earlier trials lack its metric. */
static double after_adding(trial_function *function, enum sampler_kind kind, int64_t seed,
                           size_t trials)
{
    struct study *earlier = study_create(kind, seed, CUBE);
    study_run(earlier, bowl, 40);
    struct study *study =
        study_create(kind, seed, CUBE ", 'constraints': [{'metric': 'm', 'max': 0}]");
    for (size_t i = 0; i < earlier->history->count; i++)
        bowl(history_append(study->history, earlier->history->observations[i].point, true));
    study->question.trial = earlier->question.trial;
    study_destroy(earlier);
    return finish(study, function, trials);
}

static double slack_added(enum sampler_kind kind, int64_t seed)
{
    return after_adding(unbounded, kind, seed, 4);
}

static double bound_added(enum sampler_kind kind, int64_t seed)
{
    return after_adding(just_bounded, kind, seed, 40) - 0.01;
}

static void trials_from_before_a_constraint_still_guide(void **state)
{
    assert_mean_below(slack_added, 0.01);
    assert_mean_below(bound_added, 0.1);
}

static double off_the_front(const double *x)
{
    return pow(x[1] - 0.8, 2) + pow(x[2] - 0.3, 2);
}

static void trade_off(struct observation *trial)
{
    trial->losses[0] = trial->point[0] + off_the_front(trial->point);
    trial->losses[1] = 1 - trial->point[0] + off_the_front(trial->point);
}

/* The mean over fifths of the front, of how near a trial came to it. */
static double front_gap(enum sampler_kind kind, int64_t seed)
{
    struct study *study = study_create(kind, seed, CUBE ", " TWO_OBJECTIVES);
    study_run(study, trade_off, 60);
    double gaps[] = {1, 1, 1, 1, 1}, sum = 0;
    for (size_t i = 0; i < study->history->count; i++) {
        const double *x = study->history->observations[i].point;
        double *gap = &gaps[(int)fmin(5 * x[0], 4)];
        *gap = fmin(*gap, off_the_front(x));
    }
    for (size_t i = 0; i < COUNT(gaps); i++)
        sum += gaps[i];
    study_destroy(study);
    return sum / 5;
}

static void the_whole_front_is_found(void **state)
{
    assert_mean_below(front_gap, 0.015);
}

static void no_trade_off(struct observation *trial)
{
    bowl(trial);
    trial->losses[1] = 3;
}

static double beside_a_constant(enum sampler_kind kind, int64_t seed)
{
    return finish(study_create(kind, seed, CUBE ", " TWO_OBJECTIVES), no_trade_off, 50);
}

static void an_objective_that_ties_does_not_hide_the_other(void **state)
{
    assert_mean_below(beside_a_constant, 0.0005);
}

static void rescaled(struct observation *trial)
{
    bowl(trial);
    trial->losses[0] = 1e4 * sqrt(trial->losses[0]) - 77;
}

static void reversed(struct observation *trial)
{
    bowl(trial);
    trial->losses[0] *= -1;
}

static double after(trial_function *earlier_function, enum sampler_kind kind, int64_t seed,
                    size_t trials)
{
    struct study *earlier = study_create(SAMPLER_SOBOL, seed, CUBE);
    study_run(earlier, earlier_function, 60);
    struct study *study = study_create(kind, seed, CUBE);
    study_warm_start(study, earlier);
    double best = finish(study, bowl, trials);
    study_destroy(earlier);
    return best;
}

static double helped(enum sampler_kind kind, int64_t seed)
{
    return after(rescaled, kind, seed, 8);
}

static double misled(enum sampler_kind kind, int64_t seed)
{
    return after(reversed, kind, seed, 50);
}

static void a_related_study_helps_and_a_reversed_one_is_forgotten(void **state)
{
    assert_mean_below(helped, 0.02);
    assert_mean_below(misled, 0.004);
}

static double heredity_after(trial_function *earlier_function, size_t trials)
{
    struct study *earlier = study_create(SAMPLER_SOBOL, 0, CUBE);
    struct study *study = study_create(SAMPLER_SOBOL, 1, CUBE);
    study_run(earlier, earlier_function, 60);
    study_warm_start(study, earlier);
    study_run(study, bowl, trials);
    struct digest *digest = digest_create(trials);
    digest_update(digest, study->history, trials);
    struct hints *hints = hints_create(&study->question);
    struct surrogate *surrogate = surrogate_create(&study->question, hints, digest);
    double heredity = surrogate->heredity;
    surrogate_destroy(surrogate);
    hints_destroy(hints);
    digest_destroy(digest);
    study_destroy(study);
    study_destroy(earlier);
    return heredity;
}

static void an_earlier_study_loses_its_say_once_refuted_or_outgrown(void **state)
{
    assert_true(heredity_after(rescaled, 8) > 0.9);
    assert_true(heredity_after(reversed, 8) == 0);
    assert_true(heredity_after(rescaled, 60) < 0.01);
}

static void shifted(struct observation *trial)
{
    const double *x = trial->point;
    trial->losses[0] = pow(x[0] - 0.3, 2) + pow(x[1] - 0.72, 2) + pow(x[2] - 0.25, 2);
}

static void an_earlier_search_nearby_does_not_spoil_the_closing_in(void **state)
{
    double digits_gained = 0;
    for (int64_t seed = 0; seed < SEEDS; seed++) {
        struct study *earlier = study_create(SAMPLER_AUTO, seed, CUBE);
        struct study *warm = study_create(SAMPLER_AUTO, seed, CUBE);
        study_run(earlier, shifted, 60);
        study_warm_start(warm, earlier);
        double cold = finish(study_create(SAMPLER_AUTO, seed, CUBE), bowl, 18);
        digits_gained += log10(cold / finish(warm, bowl, 18)) / SEEDS;
        study_destroy(earlier);
    }
    assert_true(digits_gained > -1.5);
}

static void the_earlier_best_point_is_tried_to_the_last_digit(void **state)
{
    const char *space = "'parameters': {'rate': {'type': 'float', 'low': 1e-5, 'high': 1,"
                        "'log': true}, 'x': " UNIT ", 'y': " UNIT "}";
    struct study *earlier = study_create(SAMPLER_AUTO, 0, space);
    struct study *study = study_create(SAMPLER_AUTO, 0, space);
    history_append(earlier->history, (double[]){0.0003, 7, NAN}, false)->losses[0] = 1;
    study_warm_start(study, earlier);
    assert_memory_equal(study_ask(study), ((double[]){0.0003, 1, 0.5}), 3 * sizeof(double));
    study_destroy(study);
    study_destroy(earlier);
}

static void prefers_the_second(struct observation *trial)
{
    trial->losses[0] = trial->point[0] + (trial->point[1] != 1);
}

static void a_warm_start_tries_the_old_choice_and_then_another(void **state)
{
    const char *space = "'parameters': {'x': " UNIT ", 'kind': ['a', 'b']}";
    for (int64_t seed = 0; seed < SEEDS; seed++) {
        struct study *earlier = study_create(SAMPLER_SOBOL, seed, space);
        struct study *study = study_create(SAMPLER_AUTO, seed, space);
        study_run(earlier, prefers_the_second, 16);
        study_warm_start(study, earlier);
        assert_true(study_ask(study)[1] == 1);
        const double *second = study_ask(study);
        assert_true(second[0] == 0.5 && second[1] == 0);
        study_destroy(study);
        study_destroy(earlier);
    }
}

static void the_first_trials_make_every_choice(void **state)
{
    for (int64_t seed = 0; seed < SEEDS; seed++) {
        struct study *study = study_create(
            SAMPLER_AUTO, seed, "'parameters': {'x': " UNIT ", 'kind': ['a', 'b', 'c', 'd', 'e']}");
        unsigned seen = 0;
        for (int i = 0; i < 5; i++)
            seen |= 1U << (int)study_ask(study)[1];
        assert_int_equal(seen, 0x1f);
        study_destroy(study);
    }
}

static double badly_guessed(enum sampler_kind kind, int64_t seed)
{
    return finish(study_create(kind, seed,
                               "'parameters': {'x': {'type': 'float', 'low': 0, 'high': 1,"
                               " 'default': 1}, 'y': {'type': 'float', 'low': 0, 'high': 1,"
                               " 'default': 0}, 'z': " UNIT "}"),
                  bowl, 60);
}

static void a_bad_default_is_forgotten(void **state)
{
    assert_mean_below(badly_guessed, 0.006);
}

static struct study *guessed(int64_t seed, double x, double y, double z)
{
    AUTO_FREE char *keys =
        xasprintf("'parameters': {'x': {'type': 'float', 'low': 0, 'high': 1, 'default': %g},"
                  " 'y': {'type': 'float', 'low': 0, 'high': 1, 'default': %g},"
                  " 'z': {'type': 'float', 'low': 0, 'high': 1, 'default': %g}}",
                  x, y, z);
    return study_create(SAMPLER_AUTO, seed, keys);
}

static void defaults_next_to_the_centre_are_not_followed_by_it(void **state)
{
    for (int64_t seed = 0; seed < SEEDS; seed++) {
        struct study *near = guessed(seed, 0.51, 0.49, 0.5), *far = guessed(seed, 0.51, 0.8, 0.5);
        const double centre[] = {0.5, 0.5, 0.5};
        study_run(near, bowl, 1);
        study_run(far, bowl, 1);
        assert_memory_not_equal(study_ask(near), centre, sizeof centre);
        assert_memory_equal(study_ask(far), centre, sizeof centre);
        study_destroy(near);
        study_destroy(far);
    }
}

static void is_best_near_a_corner(struct observation *trial)
{
    trial->losses[0] = 0;
    for (size_t i = 0; i < 3; i++)
        trial->losses[0] += pow(trial->point[i] - 0.85, 2);
}

static void good_defaults_are_changed_a_few_at_a_time(void **state)
{
    double kept = 0;
    for (int64_t seed = 0; seed < SEEDS; seed++) {
        struct study *study = guessed(seed, 0.8, 0.8, 0.8);
        study_run(study, is_best_near_a_corner, 2);
        const double *third = study_ask(study);
        for (size_t i = 0; i < 3; i++)
            kept += (double)(third[i] == 0.8) / SEEDS;
        study_destroy(study);
    }
    assert_true(kept > 1);
}

/* z sets the cost and nothing else. */
static void costly(struct observation *trial)
{
    trial->losses[0] = pow(trial->point[0] - 0.2, 2) + pow(trial->point[1] - 0.8, 2);
    trial->seconds = pow(1000, trial->point[2]);
}

static bool is_dear(const struct observation *trial)
{
    return trial->point[2] > 0.4;
}

static double dear_trials(enum sampler_kind kind, int64_t seed)
{
    struct study *study = study_create(kind, seed, CUBE);
    study->question.time_spent = 0.1;
    return late_share(study, costly, 12, is_dear);
}

static void cheap_trials_come_first_under_a_time_budget(void **state)
{
    assert_mean_below(dear_trials, 0.25);
    assert_true(dear_trials(SAMPLER_LINEAR, 1) < 0.25);
}

/* The summed distances between six trials that are asked for before any is told. */
static double batch_spread(enum sampler_kind kind, int64_t seed, bool withdraw)
{
    struct study *study = study_create(kind, seed, CUBE);
    study_run(study, bowl, 8);
    const double *points[6];
    double sum = 0;
    for (size_t i = 0; i < COUNT(points); i++) {
        const double *a = points[i] = study_ask(study);
        study->question.pending_count -= withdraw;
        for (size_t k = 0; k < i; k++)
            sum += hypot(hypot(a[0] - points[k][0], a[1] - points[k][1]), a[2] - points[k][2]);
    }
    study_destroy(study);
    return sum;
}

static double crowding(enum sampler_kind kind, int64_t seed)
{
    return batch_spread(kind, seed, true) / batch_spread(kind, seed, false);
}

static void running_trials_are_kept_away_from(void **state)
{
    assert_mean_below(crowding, 0.8);
}

static void far_bowl(struct observation *trial)
{
    trial->losses[0] = 0;
    for (size_t i = 0; i < 6; i++)
        trial->losses[0] += pow(trial->point[i] - (i % 2 ? 0.1 : 0.9), 2);
}

static double side_by_side(int64_t seed)
{
    struct study *study = study_create(SAMPLER_TPE, seed,
                                       "'parameters': {'a': " UNIT ", 'b': " UNIT ", 'c': " UNIT
                                       ", 'd': " UNIT ", 'e': " UNIT ", 'f': " UNIT "}");
    for (int i = 1; i < 16; i++)
        study_ask(study);
    return finish(study, far_bowl, 150);
}

static void trials_side_by_side_take_longer_steps(void **state)
{
    double mean = 0;
    for (int64_t seed = 0; seed < 4 * SEEDS; seed++)
        mean += side_by_side(seed) / (4 * SEEDS);
    assert_true(mean < 0.04);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_optimum_is_found),
        cmocka_unit_test(the_first_fair_choice_of_many_is_not_kept),
        cmocka_unit_test(a_choice_that_needs_tuning_gets_it),
        cmocka_unit_test(equal_results_send_the_search_elsewhere),
        cmocka_unit_test(conditional_parameters_are_modelled),
        cmocka_unit_test(failures_are_avoided),
        cmocka_unit_test(failures_are_forgotten_once_their_values_work),
        cmocka_unit_test(pruned_trials_do_not_attract),
        cmocka_unit_test(constraints_are_met_closely),
        cmocka_unit_test(pruned_curves_lead_to_the_optimum),
        cmocka_unit_test(trials_from_before_a_constraint_still_guide),
        cmocka_unit_test(the_whole_front_is_found),
        cmocka_unit_test(an_objective_that_ties_does_not_hide_the_other),
        cmocka_unit_test(a_related_study_helps_and_a_reversed_one_is_forgotten),
        cmocka_unit_test(an_earlier_study_loses_its_say_once_refuted_or_outgrown),
        cmocka_unit_test(an_earlier_search_nearby_does_not_spoil_the_closing_in),
        cmocka_unit_test(the_earlier_best_point_is_tried_to_the_last_digit),
        cmocka_unit_test(a_warm_start_tries_the_old_choice_and_then_another),
        cmocka_unit_test(the_first_trials_make_every_choice),
        cmocka_unit_test(a_bad_default_is_forgotten),
        cmocka_unit_test(defaults_next_to_the_centre_are_not_followed_by_it),
        cmocka_unit_test(good_defaults_are_changed_a_few_at_a_time),
        cmocka_unit_test(cheap_trials_come_first_under_a_time_budget),
        cmocka_unit_test(running_trials_are_kept_away_from),
        cmocka_unit_test(trials_side_by_side_take_longer_steps),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
