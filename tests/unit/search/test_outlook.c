/* Forecasts of where curves end. */
#include "core/memory.h"
#include "core/model/outlook.h"
#include "core/model/question.h"
#include "tests/unit/search/study.h"

#include <float.h>

#define SPACE "'parameters': {'x': " UNIT ", 'kind': ['a', 'b']}, 'max_steps': 20"

enum { STEPS = 20, FINISHERS = 8, PRUNED = 12 };

typedef double shape(double x, double step, struct random *random);

struct fixture {
    struct study *study;
    struct random random;
    struct examples examples;
    struct outlook *outlook;
    double traits[TRAITS];
};

static struct fixture fixture_of(uint64_t seed)
{
    return (struct fixture){.study = study_create(SAMPLER_RANDOM, 0, SPACE),
                            .random = random_stream(seed, 0)};
}

static void fixture_clear(struct fixture *f)
{
    outlook_destroy(f->outlook);
    for (size_t i = 0; i < f->examples.count; i++)
        curve_destroy((struct curve *)f->examples.curves[i]);
    study_destroy(f->study);
}

#define AUTO_FIXTURE [[gnu::cleanup(fixture_clear)]]

static struct curve *trace(struct fixture *f, shape *loss, double x, int steps)
{
    struct curve *curve = curve_create(f->study->spec, (double[]){x, 0});
    for (int step = 1; step <= steps; step++)
        curve_extend(curve, step, &(double){loss(x, step, &f->random)});
    return curve;
}

static void learn(struct fixture *f)
{
    outlook_fit(&f->examples, 0, f->traits);
    f->outlook = outlook_create(&f->examples, 0, f->traits);
}

static struct fixture taught(shape *loss)
{
    struct fixture f = fixture_of(1);
    f.examples.finisher_count = FINISHERS;
    for (size_t i = 0; i < FINISHERS + PRUNED; i++)
        f.examples.curves[f.examples.count++] =
            trace(&f, loss, random_unit(&f.random), i < FINISHERS ? STEPS : 3);
    learn(&f);
    return f;
}

static struct forecast foreseen(struct fixture *f, shape *loss, double x, int steps)
{
    struct curve *curve = trace(f, loss, x, steps);
    struct forecast forecast = outlook_of_curve(f->outlook, curve);
    curve_destroy(curve);
    return forecast;
}

static double parallel(double x, double step, struct random *random)
{
    return x + 2 / step;
}

static double crossing(double x, double step, struct random *random)
{
    return x * (step / 10 - 1) + 2 - step / 10;
}

static void the_end_is_foreseen_whether_or_not_curves_cross(void **state)
{
    shape *const shapes[] = {parallel, crossing};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        AUTO_FIXTURE struct fixture f = taught(shapes[i]);
        for (int tenths = 3; tenths <= 7; tenths += 2) {
            double x = tenths / 10.0;
            assert_near(outlook_loss(f.outlook, foreseen(&f, shapes[i], x, 2)),
                        shapes[i](x, STEPS, nullptr), 0.05);
        }
    }
}

static double rescaled(double x, double step, struct random *random)
{
    return 1e6 * parallel(x, step, random) - 3e7;
}

static void the_scale_of_the_losses_does_not_matter(void **state)
{
    AUTO_FIXTURE struct fixture plain = taught(parallel);
    AUTO_FIXTURE struct fixture large = taught(rescaled);
    struct forecast a = foreseen(&plain, parallel, 0.5, 4), b = foreseen(&large, rescaled, 0.5, 4);
    assert_near(a.mean, b.mean, 1e-4);
    assert_near(a.deviation, b.deviation, 1e-4);
}

static double noisy(double x, double step, struct random *random)
{
    return parallel(x, step, random) + 0.3 * random_unit(random);
}

static void a_forecast_is_surer_for_longer_and_steadier_curves(void **state)
{
    AUTO_FIXTURE struct fixture steady = taught(parallel);
    AUTO_FIXTURE struct fixture erratic = taught(noisy);
    double early = foreseen(&steady, parallel, 0.5, 1).deviation;
    assert_true(foreseen(&steady, parallel, 0.5, 15).deviation < early);
    assert_true(foreseen(&erratic, parallel, 0.5, 1).deviation > 2 * early);
    assert_true(erratic.traits[TRAIT_PACE] > steady.traits[TRAIT_PACE]);
}

static double worse_than_its_place(double x, double step, struct random *random)
{
    return parallel(x + 0.4, step, random);
}

static void a_curve_overrules_its_parameters(void **state)
{
    AUTO_FIXTURE struct fixture f = taught(parallel);
    double bar = parallel(0.2, STEPS, nullptr);
    double fresh =
        outlook_log_promise(f.outlook, outlook_of_point(f.outlook, (double[]){0.1, 0.25}), bar);
    struct forecast later = foreseen(&f, worse_than_its_place, 0.1, 10);
    assert_true(outlook_log_promise(f.outlook, later, bar) < fresh + log(0.1));
}

static double exploding(double x, double step, struct random *random)
{
    return step < 10 ? parallel(x, step, random) : 1e6;
}

static void a_blow_up_between_rungs_is_seen(void **state)
{
    AUTO_FIXTURE struct fixture f = taught(parallel);
    assert_true(outlook_loss(f.outlook, foreseen(&f, exploding, 0.1, 10)) >
                parallel(1, 1, nullptr));
}

static void rungs_span_the_full_length_though_a_finisher_ended_early(void **state)
{
    AUTO_FIXTURE struct fixture f = fixture_of(1);
    struct curve *early = curve_create(f.study->spec, (double[]){0.5, 0});
    for (int i = 1; i <= 100; i++)
        curve_extend(early, i / 100.0, &(double){1});
    f.examples = (struct examples){{early, trace(&f, parallel, 0.5, STEPS)}, 2, 2};
    struct ladder ladder = ladder_of(&f.examples, 0);
    assert_true(ladder.rungs[ladder.top - 1].share > 0.5);
}

static struct curve *odd_curve(struct fixture *f, size_t oddities)
{
    static const double values[] = {1, 0.5, 0, NAN, -3, 1e-310, 1e300, DBL_MAX, -DBL_MAX};
    struct random *random = &f->random;
    double x = values[random_below(random, oddities)], step = 6 * random_unit(random) - 2;
    struct curve *curve = curve_create(f->study->spec, (double[]){x, 0});
    for (size_t left = 1 + random_below(random, 40); left-- && step <= STEPS;) {
        curve_extend(curve, step, &values[random_below(random, oddities)]);
        step += 2 * random_unit(random);
    }
    return curve;
}

static void any_curves_give_a_finite_forecast(void **state)
{
    for (uint64_t seed = 0; seed < 180; seed++) {
        AUTO_FIXTURE struct fixture f = fixture_of(seed);
        size_t oddities = 1 + seed % 9, count = 1 + random_below(&f.random, MOST_EXAMPLES);
        while (f.examples.count < count)
            f.examples.curves[f.examples.count++] = odd_curve(&f, oddities);
        f.examples.finisher_count = 1 + random_below(&f.random, count) % MOST_FINISHERS;
        learn(&f);
        struct curve *curve = odd_curve(&f, oddities);
        struct forecast forecast = outlook_of_curve(f.outlook, curve);
        curve_destroy(curve);
        assert_true(isfinite(forecast.mean) && isnormal(forecast.deviation));
        assert_true(isfinite(outlook_log_promise(f.outlook, forecast, 0.5)));
        assert_false(isnan(outlook_loss(f.outlook, forecast)));
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_end_is_foreseen_whether_or_not_curves_cross),
        cmocka_unit_test(the_scale_of_the_losses_does_not_matter),
        cmocka_unit_test(a_forecast_is_surer_for_longer_and_steadier_curves),
        cmocka_unit_test(a_curve_overrules_its_parameters),
        cmocka_unit_test(a_blow_up_between_rungs_is_seen),
        cmocka_unit_test(rungs_span_the_full_length_though_a_finisher_ended_early),
        cmocka_unit_test(any_curves_give_a_finite_forecast),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
