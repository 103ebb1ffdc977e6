#include "trainer/predict.h"

#include "trainer/model.h"
#include "trainer/plan.h"

#include <string.h>
#include <sys/param.h>

static bool fits_data(const struct shape *shape, const struct dataset *data)
{
    return (!shape->steps || shape->steps == data->steps) &&
           shape->inputs * MAX(shape->steps, 1) == data->test.width &&
           shape->units[shape->layers - 1] == data->outputs &&
           shape->reconstructs == (data->task == TASK_AUTOENCODE) &&
           (shape->loss == LOSS_SOFTMAX) == (data->task == TASK_CLASSIFY);
}

static void print_predictions(const struct model *model, const struct dataset *data,
                              struct engine *engine, FILE *output)
{
    struct net net = net_lay_out(&model->shape, nullptr);
    float *aligned = floats_create(net.size);
    memcpy(aligned, model->best, net.size * sizeof *aligned);
    struct learner *learner = learner_create(&net, data, &(struct regularization){}, engine);
    learner_predict(learner, aligned, output);
    learner_destroy(learner);
    floats_destroy(aligned);
}

bool predict(const struct options *options, FILE *output, FILE *notes, struct error *error)
{
    if (!options->model || !options->data.source)
        return fail(error, "--%s: is required: hpstrain predict --model FILE --data FILE",
                    options->model ? "data" : "model");
    if (options->test.path)
        return fail(error, "--test: to predict a file's rows, name it with --data");
    options_print_ignored(options, true, notes);
    const struct kernels *kernels = kernels_find(options->kernels, error);
    if (!kernels)
        return fail_within(error, "--kernels");
    [[gnu::cleanup(model_release)]] struct model model = {};
    if (!model_read(&model, options->model, error))
        return fail_within(error, "--model");

    struct data_options data_options = plan_data_options(options);
    data_options.sequences = model.shape.steps;
    struct dataset *data =
        dataset_open_to_predict(&data_options, model.encoding, model.encoding_size, error);
    if (!data)
        return false;
    bool fits = fits_data(&model.shape, data);
    if (fits) {
        fputs(data->account, notes);
        struct engine *engine = engine_create(kernels, MAX(options->threads, 1));
        print_predictions(&model, data, engine, output);
        engine_destroy(engine);
    }
    dataset_close(data);
    if (!fits)
        return fail(error, "--data: its rows do not have the shape that the model was trained on");
    return (fflush(output) == 0 && !ferror(output)) ||
           fail_errno(error, "cannot write the predictions");
}
