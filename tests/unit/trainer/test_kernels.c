/* Non-linearities, dropout, first weights and the rules of descent, against their definitions. */
#include "tests/unit/trainer/fixture.h"

#include "core/memory.h"
#include "tests/unit/unit.h"
#include "trainer/kernels/random.h"

#include <math.h>
#include <string.h>

static float activated(const struct kernels *kernels, enum activation activation, float sum)
{
    float line[LINE] = {sum};
    kernels->units->activate(
        &(struct units){{line, LINE}, 1, LINE, .activation = activation, .keep = 1});
    return line[0];
}

static void activations_are_exact_to_rounding(void **state)
{
    FOR_EACH_KERNELS (kernels) {
        for (int i = -2000; i < 2000; i++) {
            float x = copysignf(1e-12f * powf(1.02f, (float)abs(i)), (float)i);
            double sigmoid = 1 / (1 + exp(-x));
            assert_near(activated(kernels, ACTIVATION_TANH, x), tanh(x), 5e-7 * fabs(tanh(x)));
            assert_near(activated(kernels, ACTIVATION_SIGMOID, x), sigmoid, 5e-7 * sigmoid + 1e-37);
            assert_near(activated(kernels, ACTIVATION_RELU, x), fmax(x, 0), 0);
        }
        for (enum activation each = 0; each <= ACTIVATION_LINEAR; each++) {
            assert_true(isnan(activated(kernels, each, NAN)));
            assert_false(signbit(activated(kernels, each, -0.f)));
        }
    }
}

static void dropout_is_fair_and_independent(void **state)
{
    enum { ROWS = 512, WIDTH = 256 };
    const float keep = 0.7f;
    uint64_t keys[ROWS];
    for (size_t row = 0; row < ROWS; row++)
        keys[row] = random_at(1, row);
    FOR_EACH_KERNELS (kernels) {
        AUTO_FREE float (*values)[WIDTH] = xcalloc(ROWS, sizeof *values);
        for (size_t i = 0; i < (size_t)ROWS * WIDTH; i++)
            values[i / WIDTH][i % WIDTH] = 1;
        kernels->units->activate(
            &(struct units){{values[0], WIDTH}, ROWS, WIDTH, ACTIVATION_RELU, keep, keys, 0});
        double mean = 0, beside = 0, below = 0;
        for (size_t unit = 0; unit < WIDTH; unit++) {
            double unit_mean = 0;
            for (size_t row = 0; row < ROWS; row++) {
                unit_mean += values[row][unit] / ROWS;
                beside += values[row][unit] * values[row][(unit + 1) % WIDTH] / (ROWS * WIDTH);
                below += values[row][unit] * values[(row + 1) % ROWS][unit] / (ROWS * WIDTH);
            }
            assert_near(unit_mean, 1, 0.13);
            mean += unit_mean / WIDTH;
        }
        assert_near(mean, 1, 0.007);
        assert_near(beside, 1, 0.015);
        assert_near(below, 1, 0.015);
    }
}

static void softmax_survives_huge_sums_and_ties(void **state)
{
    FOR_EACH_KERNELS (kernels) {
        for (size_t label = 0; label < 3; label++) {
            float sums[LINE] = {-3e4f, -1e4f, -1e4f}, deltas[LINE];
            struct score score = kernels->losses[LOSS_SOFTMAX].judge(
                &(struct verdict){sums, 3, deltas, 1, .label = label});
            assert_near(score.loss, log(2) + (label ? 0 : 2e4), 1e-2);
            assert_near(score.error, label != 1, 0);
        }
    }
}

static void steps_follow_their_formulas(void **state)
{
    FOR_EACH_KERNELS (kernels) {
        step_kernel *rules[] = {kernels->vectors->sgd, kernels->vectors->sgd,
                                kernels->vectors->adagrad, kernels->vectors->adam};
        /* The gradient, with the penalty's, is 3 + 0.5 * 2 = 4. */
        double moves[] = {0.9 - 0.4, 0.9 * (0.9 - 0.4) - 0.4, -0.4 / (sqrt(9 + 16) + 1),
                          -0.1 * (0.9 + 0.1 * 4) / (sqrt(0.75 * 9 + 0.25 * 16) + 1)};
        for (size_t i = 0; i < COUNT(rules); i++) {
            float weights[2 * LINE] = {[LINE] = 2}, mean[2 * LINE] = {[LINE] = 1};
            float squares[2 * LINE] = {[LINE] = 9}, gradient[LINE] = {3};
            rules[i](&(struct step){weights, mean, squares, 0.1f, 0.5f, 0.9f, 0.75f, 1, i == 1},
                     LINE, LINE, gradient);
            assert_near(weights[LINE], 2 + moves[i], 1e-6);
        }
    }
}

static double incoming_squares(const struct layer *layer, const float *weights, size_t unit,
                               size_t *connections)
{
    double sum = 0;
    *connections = 0;
    for (size_t row = layer->lead; row < layer->rows; row++) {
        sum += pow(weights[layer_place(layer, row, unit)], 2);
        *connections += weights[layer_place(layer, row, unit)] != 0;
    }
    return sum;
}

static void first_weights_have_the_spread_that_suits_relu(void **state)
{
    struct net net =
        net_lay_out(&(struct shape){.inputs = 90, .layers = 2, .units = {300, 2}}, nullptr);
    for (enum weight_law each = 0; each <= LAW_SPARSE; each++) {
        float *weights = floats_create(net.size);
        net_initialize(&net, &(struct initialization){each, 3, 1}, weights);
        double mean = 0;
        for (size_t unit = 0, connections; unit < 300; unit++) {
            mean += incoming_squares(net.layers, weights, unit, &connections) / 300;
            assert_int_equal(connections, each == LAW_SPARSE ? 15 : 90);
        }
        assert_near(mean, 3 * 3 * 2, 2);
        floats_destroy(weights);
    }
}

static void max_norm_shrinks_only_long_hidden_units(void **state)
{
    const float radius = 1;
    struct net net =
        net_lay_out(&(struct shape){.inputs = 9, .layers = 2, .units = {150, 2}}, nullptr);
    FOR_EACH_KERNELS (kernels) {
        struct engine *engine = engine_create(kernels, 1);
        float *before = random_weights(&net, 1), *after = random_weights(&net, 1);
        net_limit_norms(&net, engine, radius, after);
        size_t shrunk = 0, connections;
        for (size_t unit = 0; unit < 150; unit++) {
            double squares = incoming_squares(net.layers, before, unit, &connections);
            shrunk += squares > radius;
            assert_near(incoming_squares(net.layers, after, unit, &connections), fmin(squares, 1),
                        1e-5);
            assert_near(after[layer_place(net.layers, 0, unit)],
                        before[layer_place(net.layers, 0, unit)], 0);
        }
        assert_in_range(shrunk, 10, 140);
        size_t last = net.layers[1].offset;
        assert_memory_equal(before + last, after + last, (net.size - last) * sizeof *after);
        floats_destroy(before);
        floats_destroy(after);
        engine_destroy(engine);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(activations_are_exact_to_rounding),
        cmocka_unit_test(dropout_is_fair_and_independent),
        cmocka_unit_test(softmax_survives_huge_sums_and_ties),
        cmocka_unit_test(steps_follow_their_formulas),
        cmocka_unit_test(first_weights_have_the_spread_that_suits_relu),
        cmocka_unit_test(max_norm_shrinks_only_long_hidden_units),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
