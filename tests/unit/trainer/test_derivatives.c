/* Losses, gradients and curvature products against finite differences of the plain net. */
#include "tests/unit/trainer/fixture.h"

#include "core/memory.h"
#include "tests/unit/unit.h"

#include <math.h>

enum { NOISE = 12345 };
constexpr double nudge = 1e-7;

static const struct setting settings[] = {
    {{.inputs = 5, .layers = 1, .units = {3}, .loss = LOSS_SOFTMAX}, .rows = 7},
    {{.inputs = 70, .layers = 3, .units = {133, 50, 19}, .loss = LOSS_SOFTMAX}, {0.5, 0.2, 0}, 9},
    {{.inputs = 4, .layers = 3, .units = {7, 6, 2}, ACTIVATION_TANH, LOSS_SQUARED},
     {0.3, 0, 0},
     300},
    {{.inputs = 18,
      .layers = 4,
      .units = {9, 3, 9, 18},
      ACTIVATION_SIGMOID,
      LOSS_LOGISTIC,
      .code = 2,
      .reconstructs = true},
     {0.2, 0.2, 0},
     11},
    {{.inputs = 2, .steps = 6, .layers = 2, .units = {17, 1}, ACTIVATION_TANH, LOSS_SQUARED},
     .rows = 13},
    {{.inputs = 17, .steps = 3, .layers = 3, .units = {5, 4, 3}, ACTIVATION_RELU},
     {0.3, 0.1, 0},
     131},
    {{.inputs = 1, .steps = 4, .layers = 2, .units = {3, 2}, ACTIVATION_SIGMOID}, .rows = 1},
};

static void for_each_net(void (*check)(struct fixture *, struct batch))
{
    FOR_EACH_KERNELS (kernels) {
        for (size_t i = 0; i < COUNT(settings); i++) {
            struct fixture *fixture = fixture_create(&settings[i], kernels, 1, nullptr);
            check(fixture, (struct batch){.count = settings[i].rows, .noise = NOISE});
            fixture_destroy(fixture);
        }
    }
}

static double plain_mean_loss(const struct fixture *fixture, const float *direction, double step)
{
    double sum = 0;
    for (size_t row = 0; row < fixture->data.train.count; row++)
        sum += plain_forward(fixture, direction, step, row, NOISE).loss;
    return sum / (double)fixture->data.train.count;
}

/* A random direction for each layer alone, so that no layer's error hides behind another's. */
static void check_gradient(struct fixture *fixture, struct batch batch)
{
    const struct net *net = &fixture->net;
    struct objective *objective = fixture->objective;
    float *gradient = floats_create(net->size);
    double loss = objective->gradient(objective, fixture->weights, batch, gradient, nullptr);
    assert_near(loss, plain_mean_loss(fixture, gradient, 0), 1e-5 * loss);
    assert_near(objective->loss(objective, fixture->weights, batch), loss, 0);

    for (size_t layer = 0; layer < net->shape.layers; layer++) {
        float *direction = random_weights(net, 2);
        size_t end = layer + 1 < net->shape.layers ? net->layers[layer + 1].offset : net->size;
        for (size_t i = 0; i < net->size; i++)
            direction[i] *= i >= net->layers[layer].offset && i < end;
        double slope = (plain_mean_loss(fixture, direction, nudge) -
                        plain_mean_loss(fixture, direction, -nudge)) /
                       (2 * nudge);
        assert_true(fabs(slope) > 1e-5);
        assert_near(space_dot(&objective->space, gradient, direction), slope, 1e-3 * fabs(slope));
        floats_destroy(direction);
    }
    floats_destroy(gradient);
}

static void gradients_agree_with_finite_differences(void **state)
{
    for_each_net(check_gradient);
}

static struct plain_sums plain_change(const struct fixture *fixture, const float *direction,
                                      size_t row)
{
    struct plain_sums change = plain_forward(fixture, direction, nudge, row, NOISE);
    struct plain_sums before = plain_forward(fixture, direction, -nudge, row, NOISE);
    for (size_t i = 0; i < change.hidden + change.outputs; i++)
        change.sums[i] = (change.sums[i] - before.sums[i]) / (2 * nudge);
    return change;
}

/* (Ju)' H (Jv) for one case, where structural damping's H is each hidden unit's slope. */
static double plain_curvature(const struct fixture *fixture, const float *u, const float *v,
                              size_t row, double structural)
{
    struct plain_sums at = plain_forward(fixture, u, 0, row, NOISE);
    struct plain_sums ju = plain_change(fixture, u, row), jv = plain_change(fixture, v, row);
    double sum = 0, odds = 0, mean_u = 0, mean_v = 0;
    for (size_t i = 0; i < at.hidden; i++)
        sum += structural * at.slopes[i] * ju.sums[i] * jv.sums[i];
    for (size_t i = at.hidden; i < at.hidden + at.outputs; i++)
        odds += exp(at.sums[i]);
    for (size_t i = at.hidden; i < at.hidden + at.outputs; i++) {
        double chance = exp(at.sums[i]) / odds;
        double diagonal[] = {chance, 0.25 / pow(cosh(at.sums[i] / 2), 2), 2};
        sum += diagonal[fixture->net.shape.loss] * ju.sums[i] * jv.sums[i];
        mean_u += chance * ju.sums[i];
        mean_v += chance * jv.sums[i];
    }
    return sum - (fixture->net.shape.loss == LOSS_SOFTMAX ? mean_u * mean_v : 0);
}

static void check_curvature(struct fixture *fixture, struct batch batch)
{
    struct objective *objective = fixture->objective;
    float *u = random_weights(&fixture->net, 2), *v = random_weights(&fixture->net, 3);
    float *gu = floats_create(fixture->net.size), *gv = floats_create(fixture->net.size);
    objective->linearize(objective, fixture->weights, batch);
    objective->gradient(objective, u, batch, gu, gv); /* must not disturb what was fixed */
    for (int damped = 0; damped <= 1; damped++) {
        float structural = 0.3f * (float)damped;
        double expected = 0;
        for (size_t row = 0; row < batch.count; row++)
            expected += plain_curvature(fixture, u, v, row, structural) / (double)batch.count;
        objective->curve(objective, u, structural, gu);
        objective->curve(objective, v, structural, gv);
        double scale = space_dot(&objective->space, v, gv);
        assert_true(scale > 0);
        assert_near(space_dot(&objective->space, u, gv), expected, 1e-4 * scale);
        assert_near(space_dot(&objective->space, v, gu), expected, 1e-4 * scale);
    }
    floats_destroy(u);
    floats_destroy(v);
    floats_destroy(gu);
    floats_destroy(gv);
}

static void curvature_products_agree_with_finite_differences(void **state)
{
    for_each_net(check_curvature);
}

static void check_squares(struct fixture *fixture, struct batch batch)
{
    if (fixture->net.shape.steps)
        return; /* there each step's part is squared by itself */
    struct objective *objective = fixture->objective;
    size_t size = fixture->net.size;
    float *gradient = floats_create(size), *squares = floats_create(size);
    AUTO_FREE double *expected = NEW(double, size);
    for (size_t row = 0; row < batch.count; row++) {
        struct batch one = {.first = row, .count = 1, .noise = batch.noise};
        objective->gradient(objective, fixture->weights, one, gradient, nullptr);
        for (size_t i = 0; i < size; i++)
            expected[i] += gradient[i] * gradient[i] / (double)batch.count;
    }
    objective->gradient(objective, fixture->weights, batch, gradient, squares);
    for (size_t i = 0; i < size; i++)
        assert_near(squares[i], expected[i], 1e-4 * expected[i] + 1e-10);
    floats_destroy(gradient);
    floats_destroy(squares);
}

static void squares_are_those_of_single_cases(void **state)
{
    for_each_net(check_squares);
}

/* Spoils each weight as its gradient arrives, as a step of descent may. */
static void take_piece(void *context, size_t first, size_t count, const float *gradient)
{
    for (size_t i = 0; i < count; i++)
        ((float *)context)[first + i] = gradient[i];
}

static void check_descent(struct fixture *fixture, struct batch batch)
{
    struct objective *objective = fixture->objective;
    float *gradient = floats_create(fixture->net.size);
    objective->gradient(objective, fixture->weights, batch, gradient, nullptr);
    objective->descend(objective, fixture->weights, batch,
                       &(struct update){.apply = take_piece, .context = fixture->weights});
    assert_memory_equal(fixture->weights, gradient, fixture->net.size * sizeof *gradient);
    floats_destroy(gradient);
}

static void descent_gets_the_whole_gradient_though_weights_move(void **state)
{
    for_each_net(check_descent);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gradients_agree_with_finite_differences),
        cmocka_unit_test(curvature_products_agree_with_finite_differences),
        cmocka_unit_test(squares_are_those_of_single_cases),
        cmocka_unit_test(descent_gets_the_whole_gradient_though_weights_move),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
