/* One contract for all pruners, and then what only some of them promise. */
#include "daemon/search/pruner.h"
#include "tests/unit/advice/study.h"

#include <malloc.h>

#define SPACE "'parameters': {'x': " UNIT ", 'y': " UNIT "}"
#define KINDS "'parameters': {'x': " UNIT ", 'kind': ['sgd', 'hf']}"
#define LENGTH "'max_steps': 20"
enum { STEPS = 20 };

/* Writes the losses of a trial at a share of its full length. */
typedef void shape(const double *point, double share, double *losses);

struct run {
    struct study study;
    struct pruner *pruner;
    int64_t trials;
    double stride, jitter; /* between reports: a fixed part, and the most that is added at random */
    double least_feasible; /* x */
};

static void run_clear(struct run *run)
{
    pruner_destroy(run->pruner);
    study_clear(&run->study);
}

#define AUTO_RUN [[gnu::cleanup(run_clear)]]

static struct run run_of(const char *pruner, const char *members)
{
    AUTO_FREE char *text = xasprintf("'pruner': '%s', %s", pruner, members);
    struct study study = study_of(text);
    return (struct run){study, pruner_create(study.spec), .stride = 1};
}

/* The step that the trial got to. */
static double run_trial(struct run *run, shape *curve, const double *point)
{
    int64_t trial = run->trials++;
    pruner_begin(run->pruner, trial, point);
    double step = 0, losses[2];
    bool stop = false;
    while (step < STEPS && !stop) {
        step = fmin(step + run->stride + run->jitter * study_uniform(&run->study), STEPS);
        curve(point, step / STEPS, losses);
        pruner_record(run->pruner, trial, step, losses);
        stop = pruner_should_stop(run->pruner, trial);
    }
    pruner_end(run->pruner, trial, stop ? TRIAL_PRUNED : TRIAL_COMPLETE,
               point[0] >= run->least_feasible);
    return step;
}

struct outcome {
    double share_of_steps;
    double regret; /* the best complete trial's loss, less the best of all had none been stopped */
};

static struct outcome run_random(struct run *run, shape *curve, int count)
{
    double steps = 0, best = INFINITY, possible = INFINITY;
    for (int i = 0; i < count; i++) {
        double point[MOST_PARAMETERS], final[2];
        study_draw(&run->study, point);
        double reached = run_trial(run, curve, point);
        steps += reached;
        curve(point, 1, final);
        possible = fmin(possible, final[0]);
        best = reached == STEPS ? fmin(best, final[0]) : best;
    }
    return (struct outcome){steps / (count * STEPS), best - possible};
}

static void orderly(const double *point, double share, double *losses)
{
    losses[0] = point[0] + 0.1 / share;
    losses[1] = point[1] + 0.1 / share;
}

static void it_saves_steps_and_keeps_the_best_however_steps_fall(void **name)
{
    const double rhythms[][2] = {{1, 0}, {0.013, 0}, {2.5, 0}, {0.1, 2}};
    for (size_t i = 0; i < COUNT(rhythms); i++) {
        AUTO_RUN struct run run = run_of(*name, SPACE ", " LENGTH);
        run.stride = rhythms[i][0];
        run.jitter = rhythms[i][1];
        struct outcome outcome = run_random(&run, orderly, 100);
        assert_true(outcome.share_of_steps < 0.5);
        assert_near(outcome.regret, 0, run.jitter ? 0.02 : 0);
    }
}

static void it_spares_the_first_trial_and_any_that_ties(void **name)
{
    AUTO_RUN struct run run = run_of(*name, SPACE ", " LENGTH);
    for (int i = 0; i < 20; i++)
        assert_near(run_trial(&run, orderly, (double[]){0.9, 0.5}), STEPS, 0);
}

static bool stops_at(struct run *run, double step, double loss)
{
    pruner_record(run->pruner, run->trials, step, &loss);
    return pruner_should_stop(run->pruner, run->trials);
}

static void it_never_stops_before_training_or_at_the_end(void **name)
{
    AUTO_RUN struct run run = run_of(*name, SPACE ", " LENGTH);
    run_random(&run, orderly, 30);
    pruner_begin(run.pruner, run.trials, (double[]){0.5, 0.5});
    assert_false(pruner_should_stop(run.pruner, run.trials));
    assert_false(stops_at(&run, 0, 1e9));
    assert_false(stops_at(&run, STEPS, 1e9));
    assert_false(stops_at(&run, STEPS + 5, NAN));
}

static void diverging(const double *point, double share, double *losses)
{
    losses[0] = share < 0.1 ? 0 : NAN;
}

static void it_stops_a_trial_that_diverged(void **name)
{
    AUTO_RUN struct run run = run_of(*name, SPACE ", " LENGTH);
    run_random(&run, orderly, 30);
    assert_true(run_trial(&run, diverging, (double[]){0.5, 0.5}) <= 3);
}

/* The trial leads until the share of its length that `y` gives. */
static void exploding(const double *point, double share, double *losses)
{
    losses[0] = share < point[1] ? 0.1 / share - 0.01 : 1e6;
}

static void auto_stops_a_trial_as_soon_as_it_blows_up(void **state)
{
    const char *const specs[] = {SPACE ", " LENGTH, SPACE ", " LENGTH ", 'sampler': 'random'"};
    for (size_t i = 0; i < COUNT(specs); i++) {
        for (int step = 1; step < STEPS - 2; step++) {
            AUTO_RUN struct run run = run_of("auto", specs[i]);
            run_random(&run, orderly, 16);
            assert_true(run_trial(&run, exploding, (double[]){0, (step - 0.5) / STEPS}) <=
                        step + 1);
        }
    }
}

static void it_stops_an_awful_trial_among_others_that_are_all_alike(void **name)
{
    for (int tied = 0; tied < 2; tied++) {
        double spread = tied ? 0 : 0.01;
        AUTO_RUN struct run run = run_of(*name, SPACE ", " LENGTH);
        for (int i = 0; i < 6; i++)
            run_trial(&run, orderly, (double[]){spread * study_uniform(&run.study), 0.5});
        assert_true(run_trial(&run, orderly, (double[]){1, 0.5}) <= STEPS / 4.0);
    }
}

static void a_lost_trial_starts_afresh(void **name)
{
    AUTO_RUN struct run run = run_of(*name, SPACE ", " LENGTH);
    run_random(&run, orderly, 30);
    pruner_begin(run.pruner, run.trials, (double[]){0, 0.5});
    stops_at(&run, 15, 1e9);
    assert_near(run_trial(&run, orderly, (double[]){0, 0.5}), STEPS, 0);
}

static void spiky(const double *point, double share, double *losses)
{
    losses[0] = share < 0.06 ? -1 : 1e3;
}

static void a_best_value_that_is_kept_protects_its_trial(void **name)
{
    AUTO_RUN struct run run = run_of(*name, SPACE ", " LENGTH ", 'objective': {'reduce': 'best'}");
    run_random(&run, orderly, 30);
    assert_near(run_trial(&run, spiky, (double[]){0.5, 0.5}), STEPS, 0);
}

static void it_stops_only_what_is_worse_on_every_objective(void **name)
{
    AUTO_RUN struct run run = run_of(*name, SPACE ", " LENGTH ", " TWO_OBJECTIVES);
    for (int i = 0; i <= 10; i++)
        assert_near(run_trial(&run, orderly, (double[]){0.02 * i, 0.2 - 0.02 * i}), STEPS, 0);
    assert_near(run_trial(&run, orderly, (double[]){0.9, -0.1}), STEPS, 0);
    assert_true(run_trial(&run, orderly, (double[]){0.9, 0.9}) < STEPS / 2.0);
}

static void infeasible_trials_set_no_bar(void **name)
{
    AUTO_RUN struct run run = run_of(*name, SPACE ", " LENGTH ", " CONSTRAINED);
    run.least_feasible = 0.5;
    for (int i = 0; i < 20; i++)
        run_trial(&run, orderly, (double[]){0.01 * i, 0.5});
    for (int i = 0; i < 10; i++)
        assert_near(run_trial(&run, orderly, (double[]){0.6 - 0.01 * i, 0.5}), STEPS, 0);
    assert_true(run_trial(&run, orderly, (double[]){1, 0.5}) < STEPS);
}

static void its_memory_is_bounded(void **name)
{
    AUTO_RUN struct run run = run_of(*name, SPACE ", " LENGTH);
    run_random(&run, orderly, 1000);
    size_t before = mallinfo2().uordblks;
    run_random(&run, orderly, 4000);
    pruner_begin(run.pruner, run.trials, (double[]){0, 0});
    for (int step = -50000; step < 50000; step++)
        stops_at(&run, step, 0);
    assert_true(mallinfo2().uordblks < before + 100000);
}

static void only_auto_needs_the_full_length(void **state)
{
    AUTO_RUN struct run none = run_of("none", SPACE ", " LENGTH);
    AUTO_RUN struct run automatic = run_of("auto", SPACE);
    assert_null(none.pruner);
    assert_null(automatic.pruner);
    AUTO_RUN struct run asha = run_of("asha", SPACE);
    AUTO_RUN struct run median = run_of("median", SPACE);
    assert_true(run_random(&asha, orderly, 100).share_of_steps < 0.5);
    assert_true(run_random(&median, orderly, 100).share_of_steps < 0.5);
}

/* The best trials are the worst until half way. */
static void reversed(const double *point, double share, double *losses)
{
    losses[0] = point[0] * (2 * share - 1) + 2 * (1 - share);
}

/* The second kind shows nothing for two fifths of its length. */
static double loss_of_kind(const double *point, double share, double final)
{
    double progress = point[1] ? fmax(share - 0.4, 0) / 0.6 : share;
    return final + (1 - final) * exp(-10 * progress);
}

/* The slow kind is always the better. */
static void slow_kind(const double *point, double share, double *losses)
{
    losses[0] = loss_of_kind(point, share, point[1] ? 0.1 * point[0] : 0.2 + 0.1 * point[0]);
}

static void assert_auto_is_not_misled(const char *members, shape *curve, double most_regret)
{
    double regret = 0;
    enum { SEEDS = 20 };
    for (int seed = 0; seed < SEEDS; seed++) {
        AUTO_RUN struct run run = run_of("auto", members);
        run.study.random[2] = seed;
        regret += run_random(&run, curve, 60).regret / SEEDS;
    }
    assert_near(regret, 0, most_regret);
}

static void auto_backs_off_where_early_ranks_mislead(void **state)
{
    assert_auto_is_not_misled(SPACE ", " LENGTH, reversed, 0.02);
    AUTO_RUN struct run asha = run_of("asha", SPACE ", " LENGTH);
    assert_true(run_random(&asha, reversed, 60).regret > 0.02);
}

static void auto_does_not_stop_a_kind_for_being_slow(void **state)
{
    assert_auto_is_not_misled(KINDS ", " LENGTH, slow_kind, 0.01);
}

/* The slow kind is only a little better than the other. */
static void slow_rival_kind(const double *point, double share, double *losses)
{
    losses[0] = loss_of_kind(point, share, 0.2 * point[0] + (point[1] ? 0 : 0.02));
}

static void auto_waits_for_a_slow_kind_whose_first_trial_ended_poorly(void **state)
{
    AUTO_RUN struct run run = run_of("auto", KINDS ", " LENGTH ", 'sampler': 'random'");
    run_trial(&run, slow_rival_kind, (double[]){0.9, 1});
    for (int i = 10; i--;)
        run_trial(&run, slow_rival_kind, (double[]){0.1 * i, 0});
    assert_near(run_trial(&run, slow_rival_kind, (double[]){0.05, 1}), STEPS, 0);
    assert_true(run_trial(&run, slow_rival_kind, (double[]){1, 1}) < STEPS);
}

static void erratic(const double *point, double share, double *losses)
{
    losses[0] = point[0] + 0.1 / share + 0.2 * sin(1e4 * point[1] * share);
}

/* The later pruner is shown what the other did with all but its first trials, which were poor. */
static void auto_forgets_what_a_restart_would_not_replay(void **state)
{
    enum { FORGOTTEN = 150, REPLAYED = 600, COMPARED = 300 };
    AUTO_RUN struct run live = run_of("auto", SPACE ", " LENGTH);
    AUTO_RUN struct run later = run_of("auto", SPACE ", " LENGTH);
    for (int64_t trial = 0; trial < FORGOTTEN + REPLAYED + COMPARED; trial++) {
        double point[MOST_PARAMETERS], loss;
        study_draw(&live.study, point);
        point[0] = trial < FORGOTTEN ? 1 - point[0] / 4 : point[0] / 2;
        double reached = run_trial(&live, erratic, point);
        later.trials = trial;
        if (trial >= FORGOTTEN + REPLAYED) {
            assert_near(run_trial(&later, erratic, point), reached, 0);
        } else if (trial >= FORGOTTEN) {
            pruner_begin(later.pruner, trial, point);
            for (int step = 1; step <= reached; step++) {
                erratic(point, (double)step / STEPS, &loss);
                pruner_record(later.pruner, trial, step, &loss);
            }
            pruner_end(later.pruner, trial, reached < STEPS ? TRIAL_PRUNED : TRIAL_COMPLETE, true);
        }
    }
}

#define FOR_EACH_PRUNER(test)                                                                      \
    {#test " (auto)", test, .initial_state = "auto"},                                              \
        {#test " (asha)", test, .initial_state = "asha"},                                          \
        {#test " (median)", test, .initial_state = "median"}

int main()
{
    const struct CMUnitTest tests[] = {
        FOR_EACH_PRUNER(it_saves_steps_and_keeps_the_best_however_steps_fall),
        FOR_EACH_PRUNER(it_spares_the_first_trial_and_any_that_ties),
        FOR_EACH_PRUNER(it_never_stops_before_training_or_at_the_end),
        FOR_EACH_PRUNER(it_stops_a_trial_that_diverged),
        FOR_EACH_PRUNER(it_stops_an_awful_trial_among_others_that_are_all_alike),
        FOR_EACH_PRUNER(a_lost_trial_starts_afresh),
        FOR_EACH_PRUNER(a_best_value_that_is_kept_protects_its_trial),
        FOR_EACH_PRUNER(it_stops_only_what_is_worse_on_every_objective),
        FOR_EACH_PRUNER(infeasible_trials_set_no_bar),
        FOR_EACH_PRUNER(its_memory_is_bounded),
        cmocka_unit_test(only_auto_needs_the_full_length),
        cmocka_unit_test(auto_stops_a_trial_as_soon_as_it_blows_up),
        cmocka_unit_test(auto_forgets_what_a_restart_would_not_replay),
        cmocka_unit_test(auto_backs_off_where_early_ranks_mislead),
        cmocka_unit_test(auto_does_not_stop_a_kind_for_being_slow),
        cmocka_unit_test(auto_waits_for_a_slow_kind_whose_first_trial_ended_poorly),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
