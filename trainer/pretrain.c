#include "trainer/pretrain.h"

#include "trainer/kernels/random.h"

#include <string.h>
#include <sys/param.h>

enum { LARGEST_BATCH = 128 };
static const struct regularization corruption = {.input_dropout = 0.1};
constexpr double adam_rate = 0.003;
constexpr double adam_momentum = 0.9;

/* The layers up to `index`, of which only that one learns, and a decoder. */
static struct shape shape_for(const struct shape *whole, size_t index, const struct dataset *data)
{
    bool bounded = index ? whole->activation == ACTIVATION_SIGMOID : data->unit_range;
    struct shape shape = *whole;
    shape.layers = index + 2;
    shape.units[index + 1] = index ? whole->units[index - 1] : whole->inputs;
    shape.loss = bounded ? LOSS_LOGISTIC : LOSS_SQUARED;
    shape.reconstructs = true;
    shape.frozen = index;
    return shape;
}

static bool train(const struct plan *plan, struct objective *objective, float *weights,
                  uint64_t seed, struct error *error)
{
    struct optimizer_settings settings = {
        .method = METHOD_ADAM,
        .seed = seed,
        .epochs = plan->pretrain,
        .schedule = SCHEDULE_COSINE,
        .batch_size = MIN(plan->optimizer.batch_size, LARGEST_BATCH),
        .learning_rate = adam_rate,
        .momentum = adam_momentum,
    };
    struct optimizer *optimizer = optimizer_create(&settings, objective, weights);
    double loss;
    bool sound = true;
    while (sound && optimizer->progress.epochs < settings.epochs)
        sound = optimizer_epoch(optimizer, &loss, error);
    optimizer_destroy(optimizer);
    return sound || fail_as(error, ERROR_FAILED, "pre-training diverged; try a lower --init-scale");
}

static bool pretrain_layer(const struct plan *plan, const struct net *net, size_t index,
                           const struct dataset *data, const struct space *whole, float *weights,
                           struct error *error)
{
    struct shape shape = shape_for(&net->shape, index, data);
    struct net stack = net_lay_out(&shape, net->peers);
    struct initialization initialization = plan->initialization;
    initialization.seed = random_at(random_at(initialization.seed, STREAM_PRETRAINING), index);

    /* Both nets begin with the same layers, and so their vectors begin alike. */
    size_t encoder = stack.layers[index + 1].offset;
    float *stack_weights = floats_create(stack.size);
    net_initialize(&stack, &initialization, stack_weights);
    memcpy(stack_weights, weights, encoder * sizeof *weights);

    struct learner *learner = learner_create(&stack, data, &corruption, whole->engine);
    struct objective *objective = learner_objective(learner);
    objective->space = *whole;
    objective->space.size = stack.size;
    bool trained = train(plan, objective, stack_weights, initialization.seed, error);
    learner_destroy(learner);

    memcpy(weights, stack_weights, encoder * sizeof *weights);
    if (net->shape.code)
        memcpy(weights + net->layers[net->shape.layers - 1 - index].offset, stack_weights + encoder,
               (stack.size - encoder) * sizeof *weights);
    floats_destroy(stack_weights);
    return trained;
}

bool pretrain(const struct plan *plan, const struct net *net, const struct dataset *data,
              const struct space *whole, float *weights, struct error *error)
{
    size_t layers = net->shape.code ? net->shape.code : net->shape.layers - 1;
    for (size_t index = 0; index < layers; index++)
        if (!pretrain_layer(plan, net, index, data, whole, weights, error))
            return false;
    return true;
}
