/* One contract for every optimizer, and conjugate gradients on a known quadratic. */
#include "tests/unit/trainer/fixture.h"

#include "core/memory.h"
#include "tests/unit/unit.h"
#include "trainer/optim/cg.h"
#include "trainer/optim/optimizer.h"

#include <math.h>

#define HF                                                                                         \
    .method = METHOD_HF, .gradient_batch = 200, .curvature_batch = 100, .cg_steps = 20, .damping = 1

static const struct optimizer_settings variants[] = {
    {.method = METHOD_SGD, .batch_size = 16, .learning_rate = 0.05, .momentum = 0.9},
    {.method = METHOD_SGD,
     .batch_size = 16,
     .learning_rate = 0.05,
     .momentum = 0.9,
     .nesterov = true,
     .momentum_warmup = 20,
     .clip = 0.1},
    {.method = METHOD_ADAGRAD, .batch_size = 16, .learning_rate = 0.2},
    {.method = METHOD_ADAM, .batch_size = 16, .learning_rate = 0.02, .momentum = 0.9},
    {HF},
    {HF, .preconditioner = PRECONDITIONER_FISHER, .structural_damping = 0.1},
    {HF, .curvature = CURVATURE_FINITE_DIFFERENCE},
    {.method = METHOD_LBFGS, .history = 5},
};

static void run(struct fixture *fixture, struct optimizer_settings settings, size_t epochs)
{
    settings.epochs = epochs;
    struct optimizer *optimizer = optimizer_create(&settings, fixture->objective, fixture->weights);
    struct error error;
    double loss;
    while (optimizer->progress.epochs < epochs)
        assert_true(optimizer_epoch(optimizer, &loss, &error));
    optimizer_destroy(optimizer);
}

/* With a penalty, softmax regression has one minimum, where the two gradients cancel. */
static void each_finds_the_minimum_of_a_convex_loss(void **state)
{
    const struct setting setting = {{.inputs = 6, .layers = 1, .units = {3}}, .rows = 200};
    for (size_t i = 0; i < COUNT(variants); i++) {
        struct fixture *fixture = fixture_create(&setting, nullptr, 1, nullptr);
        struct objective *objective = fixture->objective;
        struct optimizer_settings settings = variants[i];
        settings.l2 = 0.02;
        settings.clip *= 10;
        settings.schedule = settings.method == METHOD_HF ? SCHEDULE_CONSTANT : SCHEDULE_COSINE;
        run(fixture, settings, 100);

        float *gradient = floats_create(fixture->net.size);
        objective->gradient(objective, fixture->weights, (struct batch){.count = 200}, gradient,
                            nullptr);
        space_combine(&objective->space, gradient, 1, gradient, settings.l2, fixture->weights);
        assert_near(sqrt(space_dot(&objective->space, gradient, gradient)), 0, 2e-3);
        floats_destroy(gradient);
        fixture_destroy(fixture);
    }
}

static void each_learns_under_dropout_and_alike_on_any_threads(void **state)
{
    const struct setting setting = {
        {.inputs = 30, .layers = 3, .units = {140, 50, 3}, ACTIVATION_TANH}, {0.1, 0.02, 2}, 400};
    const struct batch all = {.count = 400};
    for (size_t i = 0; i < COUNT(variants); i++) {
        struct fixture *alone = fixture_create(&setting, nullptr, 1, nullptr);
        struct fixture *team = fixture_create(&setting, nullptr, 3, nullptr);
        double before = alone->objective->loss(alone->objective, alone->weights, all);
        run(alone, variants[i], 5);
        run(team, variants[i], 5);
        assert_true(alone->objective->loss(alone->objective, alone->weights, all) < 0.8 * before);
        assert_memory_equal(alone->weights, team->weights, alone->net.size * sizeof(float));
        fixture_destroy(alone);
        fixture_destroy(team);
    }
}

static void divergence_ends_the_epoch_at_once(void **state)
{
    const struct setting setting = {
        {.inputs = 6, .layers = 2, .units = {9, 2}, .loss = LOSS_SQUARED}, .rows = 400};
    struct fixture *fixture = fixture_create(&setting, nullptr, 1, nullptr);
    struct optimizer *optimizer = optimizer_create(
        &(struct optimizer_settings){.epochs = 1, .batch_size = 4, .learning_rate = 100},
        fixture->objective, fixture->weights);
    struct error error;
    double loss;
    assert_false(optimizer_epoch(optimizer, &loss, &error));
    assert_in_range(optimizer->progress.steps, 2, 5);
    optimizer_destroy(optimizer);
    fixture_destroy(fixture);
}

enum { DIMENSIONS = 64 };

static void curve_diagonally(void *context, const float *direction, float *product)
{
    for (size_t i = 0; i < DIMENSIONS; i++)
        product[i] = *(float *)context * (float)(i * i) * direction[i];
}

static void conjugate_gradients_solve_and_stop(void **state)
{
    struct space space = {.engine = engine_create(kernels_find(nullptr, nullptr), 1),
                          .size = DIMENSIONS};
    float gradient[DIMENSIONS], inverse[DIMENSIONS], x[DIMENSIONS] = {100}, sign = 1;
    double least = 0;
    for (size_t i = 0; i < DIMENSIONS; i++) {
        gradient[i] = 1;
        inverse[i] = 1 / (float)(i * i + 2);
        least -= inverse[i] / 2;
    }
    struct cg *cg = cg_create(&space, 1000);
    struct quadratic quadratic = {gradient, nullptr, curve_diagonally, &sign, 2};
    cg_solve(cg, &quadratic, x);
    assert_in_range(cg->steps, 20, 150);
    assert_near(cg->iterates[cg->count - 1].value, least, 0.005 * -least);
    assert_near(space_dot(&space, x, gradient) / 2, least, 0.005 * -least);
    assert_near(cg->iterates[0].value, cg->values[5], 0);
    assert_near(space_dot(&space, cg->iterates[1].x, gradient) / 2, cg->values[7], 1e-5);

    /* The exact inverse needs one step, and negative curvature allows none. */
    quadratic.preconditioner = inverse;
    space_clear(&space, x);
    cg_solve(cg, &quadratic, x);
    assert_near(cg->values[1], least, 1e-5);
    sign = -1;
    quadratic.preconditioner = nullptr;
    space_clear(&space, x);
    cg_solve(cg, &quadratic, x);
    assert_int_equal(cg->steps, 0);
    cg_destroy(cg);
    engine_destroy(space.engine);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_finds_the_minimum_of_a_convex_loss),
        cmocka_unit_test(each_learns_under_dropout_and_alike_on_any_threads),
        cmocka_unit_test(divergence_ends_the_epoch_at_once),
        cmocka_unit_test(conjugate_gradients_solve_and_stop),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
