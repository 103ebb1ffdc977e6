#include "trainer/plan.h"

#include "trainer/defaults.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

struct data_options plan_data_options(const struct options *options)
{
    struct data_options data = options->data;
    data.sequences = options->net == NET_RNN;
    data.test = options->test.wanted;
    data.test_source = options->test.path;
    return data;
}

struct dataset *plan_open_data(const struct options *options, struct error *error)
{
    struct data_options data_options = plan_data_options(options);
    if (!data_options.source) {
        fail(error, "--data: is required: a file, an IDX folder, fashion-mnist, spirals, curves or "
                    "addition");
        return nullptr;
    }
    struct dataset *data = dataset_open(&data_options, error);
    if (!data && strncmp(error->message, "--", 2) != 0)
        fail_within(error, "--data");
    return data;
}

static bool choose_hidden(struct unit_list *hidden, const struct options *options,
                          const struct shape *shape, struct error *error)
{
    enum { LAYERS = 2, UNITS = 256, RECURRENT_UNITS = 100, CODE_UNITS = 32 };
    bool has_layers = options_given(options, "layers");
    *hidden = options->hidden;
    if (hidden->count)
        return (!has_layers && !options->units) ||
               fail(error, "--hidden: give either this, or --layers and --units");
    hidden->count = has_layers ? options->layers : shape->steps ? 1 : LAYERS;
    for (size_t i = 0; i < hidden->count; i++)
        hidden->units[i] = options->units ? options->units : shape->steps ? RECURRENT_UNITS : UNITS;
    if (!hidden->count && (shape->steps || shape->reconstructs))
        return fail(error, "--layers: %s needs at least 1",
                    shape->steps ? "a recurrent net" : "an autoencoder");
    if (shape->reconstructs && !options->units)
        hidden->units[hidden->count - 1] = MIN(CODE_UNITS, divide_up(shape->inputs, 2));
    return true;
}

/* Whether a list such as 400,30,400 spells out an autoencoder's decoder too. */
static bool is_hourglass(const struct unit_list *list)
{
    for (size_t i = 0; i < list->count / 2; i++)
        if (list->units[i] != list->units[list->count - 1 - i])
            return false;
    return list->count % 2 && list->units[list->count / 2] < list->units[0];
}

static bool make_shape(struct shape *shape, const struct options *options,
                       const struct dataset *data, struct error *error)
{
    bool autoencodes = data->task == TASK_AUTOENCODE;
    bool recurrent =
        options_given(options, "net") ? options->net == NET_RNN : data->steps && !autoencodes;
    if (recurrent && !data->steps)
        return fail(error, "--net: rnn needs sequences, such as addition or a three-dimensional "
                           "array; use mlp for these rows");
    if (recurrent && autoencodes)
        return fail(error, "--net: a recurrent net cannot autoencode; use mlp");
    if (data->train.width >= MOST_UNITS || data->outputs >= MOST_UNITS)
        return fail(error, "--data: the limit is %d values in a row", MOST_UNITS - 1);
    *shape = (struct shape){
        .inputs = recurrent ? data->inputs : data->train.width,
        .steps = recurrent ? data->steps : 0,
        .activation = recurrent && !options_given(options, "activation") ? ACTIVATION_TANH
                                                                         : options->activation,
        .loss = data->task == TASK_CLASSIFY       ? LOSS_SOFTMAX
                : autoencodes && data->unit_range ? LOSS_LOGISTIC
                                                  : LOSS_SQUARED,
        .reconstructs = autoencodes,
    };
    struct unit_list hidden;
    if (!choose_hidden(&hidden, options, shape, error))
        return false;
    shape->layers = autoencodes && is_hourglass(&hidden) ? hidden.count / 2 + 1 : hidden.count;
    memcpy(shape->units, hidden.units, shape->layers * sizeof *shape->units);
    shape->code = autoencodes ? shape->layers : 0;
    for (size_t i = shape->code; i > 1; i--)
        shape->units[shape->layers++] = shape->units[i - 2];
    shape->units[shape->layers++] = data->outputs;
    return true;
}

static bool fits_in_memory(const struct plan *plan, const struct options *options,
                           struct error *error)
{
    const double gigabyte = 1e9;
    struct net net = net_lay_out(&plan->shape, nullptr);
    double vectors = 2 + (double)optimizer_vectors(&plan->optimizer);
    size_t linearized = plan->optimizer.method == METHOD_HF ? plan->optimizer.curvature_batch : 0;
    double needed = sizeof(float) * (vectors * (double)net.size + learner_floats(&net, linearized));
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return needed <= memory ||
           fail(error,
                "--%s: training this net needs %.1f GB of memory, and the machine has %.1f; "
                "make it smaller",
                options->hidden.count ? "hidden" : "units", needed / gigabyte, memory / gigabyte);
}

bool plan_make(struct plan *plan, const struct options *options, const struct dataset *data,
               struct error *error)
{
    *plan = (struct plan){.initialization = options->initialization,
                          .pretrain = options->pretrain,
                          .regularization = options->regularization,
                          .kernels = kernels_find(options->kernels, error),
                          .threads = MAX(options->threads, 1)};
    if (!plan->kernels)
        return fail_within(error, "--kernels");
    if (options->model)
        return fail(error, "--model: is for hpstrain predict; to train further, use --resume");
    if (!make_shape(&plan->shape, options, data, error))
        return false;
    if (plan->pretrain && plan->shape.steps)
        return fail(error, "--pretrain: a recurrent net cannot be pre-trained; leave this out");
    plan->initialization.seed = options->seed;
    if (!plan->initialization.scale)
        plan->initialization.scale = 1;
    plan->optimizer = with_defaults(options, &plan->shape, data->train.count);
    /* One machine's memory says nothing of vectors that are spread over many. */
    enum strategy strategy = options->distribution.strategy;
    return strategy == STRATEGY_MODEL || strategy == STRATEGY_SANDBLASTER ||
           fits_in_memory(plan, options, error);
}

void plan_print(const struct plan *plan, FILE *stream)
{
    const struct optimizer_settings *optimizer = &plan->optimizer;
    fprintf(stream, "hpstrain: net %zu", plan->shape.inputs);
    for (size_t i = 0; i < plan->shape.layers; i++)
        fprintf(stream, "-%zu%s", plan->shape.units[i],
                i == 0 && plan->shape.steps ? "(recurrent)" : "");
    if (method_descends(optimizer->method))
        fprintf(stream, "; --learning-rate %.3g --batch-size %zu", optimizer->learning_rate,
                optimizer->batch_size);
    if (optimizer->method == METHOD_HF)
        fprintf(stream,
                "; --gradient-batch %zu --curvature-batch %zu --cg-steps %zu --damping %.3g",
                optimizer->gradient_batch, optimizer->curvature_batch, optimizer->cg_steps,
                optimizer->damping);
    fprintf(stream, "; %s kernels\n", plan->kernels->name);
}
