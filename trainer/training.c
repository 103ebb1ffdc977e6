#include "trainer/training.h"

#include "core/clock.h"
#include "core/memory.h"
#include "trainer/metrics.h"
#include "trainer/pretrain.h"

#include <string.h>
#include <unistd.h>

/* A run that is killed loses at most this much, and a short trial writes its model just once. */
constexpr double seconds_between_saves = 30;

bool training_open(struct training *training, const struct options *options, struct error *error)
{
    *training = (struct training){.options = *options, .started = clock_steady()};
    training->saved = training->started;
    const char *path = options->resume.path ? options->resume.path : options->save;
    if (!options->resume.wanted)
        return true;
    if (!path)
        return fail(error, "--resume: name a saved model, or give --save too");
    if (!options->resume.path && access(path, F_OK) < 0)
        return true;
    struct model *model = &training->resumed;
    return (model_read(model, path, error) &&
            options_inherit(&training->options, model->options, model->options_size, error)) ||
           fail_within(error, "--resume");
}

bool training_plan(struct training *training, const struct dataset *data, struct error *error)
{
    const struct model *model = &training->resumed;
    if (!distribution_settle(&training->options, error) ||
        !plan_make(&training->plan, &training->options, data, error))
        return false;
    if (!model->best)
        return true;
    if (!dataset_is_encoded_as(data, model->encoding, model->encoding_size))
        return fail(error,
                    "--resume: the model learnt other columns, labels or scales than these "
                    "rows have; keep the data and the --validation that it was trained with");
    /* Pixels and categories are encoded alike whichever rows are held out. */
    if (data->held_out && data->held_out != model->held_out)
        return fail(error, "--resume: the model may have learnt the rows that are now held out; "
                           "keep the data and the --validation that it was trained with, or give "
                           "--validation a file of new rows");
    return shapes_equal(&model->shape, &training->plan.shape) ||
           fail(error, "--resume: the saved net has other layers or units; leave out the options "
                       "that describe the net, and it is taken as saved");
}

void training_close(struct training *training)
{
    optimizer_destroy(training->optimizer);
    learner_destroy(training->learner);
    engine_destroy(training->engine);
    floats_destroy(training->weights);
    floats_destroy(training->best);
    dataset_close(training->data);
    model_release(&training->resumed);
}

bool training_prepare(struct training *training, const struct options *options, struct error *error)
{
    if (!training_open(training, options, error))
        return false;
    if (options->save && !model_check_place(options->save, error))
        return fail_within(error, "--save");
    training->data = plan_open_data(&training->options, error);
    return training->data && training_plan(training, training->data, error);
}

void training_introduce(const struct training *training, FILE *notes)
{
    fputs(training->data->account, notes);
    options_print_ignored(&training->options, false, notes);
    plan_print(&training->plan, notes);
}

void training_build(struct training *training, const struct company *company)
{
    const struct plan *plan = &training->plan;
    if (company)
        training->company = *company;
    training->engine = engine_create(plan->kernels, plan->threads);
    training->net = net_lay_out(&plan->shape, training->company.peers);
    training->learner =
        learner_create(&training->net, training->data, &plan->regularization, training->engine);
    training->weights = floats_create(training->net.size);
    training->best = training->options.save ? floats_create(training->net.size) : nullptr;
    training->optimizer =
        optimizer_create(&plan->optimizer, learner_objective(training->learner), training->weights);
}

/* Means over the rows, or zeros if there are none. */
static struct score evaluate(struct training *training, const float *weights,
                             const struct rows *rows)
{
    struct company *company = &training->company;
    struct score sum = company->evaluate ? company->evaluate(company, weights, rows)
                                         : learner_evaluate(training->learner, weights, rows,
                                                            (struct batch){.count = rows->count});
    double count = rows->count ? (double)rows->count : 1;
    return (struct score){sum.loss / count, sum.error / count};
}

static void keep_as_best(struct training *training, const float *weights, uint64_t epoch,
                         double error)
{
    training->best_epoch = epoch;
    training->best_error = error;
    if (training->best)
        memcpy(training->best, weights, training->net.size * sizeof *weights);
}

static void take_saved(struct training *training, float *own, const float *saved)
{
    if (training->company.take_share)
        training->company.take_share(&training->company, own, saved);
    else
        memcpy(own, saved, training->net.size * sizeof *own);
}

/* Another optimizer than the saved one starts afresh, from the saved weights. */
static void resume(struct training *training)
{
    const struct model *model = &training->resumed;
    struct optimizer *optimizer = training->optimizer;
    take_saved(training, training->weights, model->best);
    keep_as_best(training, training->weights, model->best_epoch,
                 evaluate(training, training->weights, &training->data->validation).error);
    take_saved(training, training->weights, model->last);
    optimizer->progress.epochs = model->progress.epochs;
    if (model->method != optimizer->settings.method ||
        model->memory_vectors != optimizer->type->memory)
        return;
    optimizer->progress = model->progress;
    size_t saved_size = net_lay_out(&model->shape, nullptr).size;
    for (size_t i = 0; i < model->memory_vectors; i++)
        take_saved(training, optimizer->memory + i * training->net.size,
                   model->memory + i * saved_size);
}

static bool start(struct training *training, struct error *error)
{
    const struct plan *plan = &training->plan;
    if (training->resumed.best) {
        resume(training);
        return true;
    }
    net_initialize(&training->net, &plan->initialization, training->weights);
    return !plan->pretrain || pretrain(plan, &training->net, training->data,
                                       training->optimizer->space, training->weights, error);
}

static bool save(struct training *training, struct error *error)
{
    const struct optimizer *optimizer = training->optimizer;
    size_t options_size;
    AUTO_FREE char *options = options_record(&training->options, &options_size);
    struct model model = {
        .shape = training->net.shape,
        .best = training->best,
        .encoding = training->data->encoding,
        .encoding_size = training->data->encoding_size,
        .held_out = training->data->held_out,
        .options = options,
        .options_size = options_size,
        .last =
            training->best_epoch == optimizer->progress.epochs ? training->best : training->weights,
        .memory = optimizer->memory,
        .memory_vectors = optimizer->type->memory,
        .method = optimizer->settings.method,
        .progress = optimizer->progress,
        .best_epoch = training->best_epoch,
    };
    struct company *company = &training->company;
    const char *path = training->options.save;
    bool written = company->write_model ? company->write_model(company, &model, path, error)
                                        : model_write(&model, path, error);
    training->saved = clock_steady();
    return written || fail_within(error, "--save");
}

/* Evaluates the present weights, prints the epoch's line, and keeps them if they are the best. */
static bool report(struct training *training, double train_loss, FILE *reports, struct error *error)
{
    const struct dataset *data = training->data;
    const float *weights = training->weights;
    uint64_t epoch = training->optimizer->progress.epochs;
    struct score validation = evaluate(training, weights, &data->validation);
    if (!isfinite(validation.loss))
        return optimizer_fail_diverged(training->optimizer, error);
    if (!training->best_epoch || !data->validation.count || validation.error < training->best_error)
        keep_as_best(training, weights, epoch, validation.error);

    double values[METRIC_COUNT] = {
        [METRIC_STEP] = (double)epoch,
        [METRIC_TRAIN_LOSS] = train_loss,
        [METRIC_VAL_LOSS] = validation.loss,
        [METRIC_VAL_ERROR] = validation.error,
        [METRIC_WEIGHTS] = (double)training->net.weight_count,
    };
    if (training->options.train_error)
        values[METRIC_TRAIN_ERROR] = evaluate(training, weights, &data->train).error;
    if (data->test.count)
        values[METRIC_TEST_ERROR] = evaluate(training, weights, &data->test).error;
    values[METRIC_SECONDS] = clock_steady() - training->started;
    metrics_print(values, &training->options, data, reports);
    return fflush(reports) == 0 || fail_errno(error, "cannot write the report");
}

/* Processes that divide a net have clocks of their own, and must save together. */
static bool save_is_due(const struct training *training)
{
    const struct space *space = training->optimizer->space;
    bool due = training->company.saves_every_epoch ||
               clock_steady() > training->saved + seconds_between_saves;
    return space->total ? space->total(space->context, due) > 0 : due;
}

static bool run_epoch(struct training *training, FILE *reports, struct error *error)
{
    struct company *company = &training->company;
    double loss;
    bool sound = company->epoch ? company->epoch(company, &loss, error)
                                : optimizer_epoch(training->optimizer, &loss, error);
    return sound && report(training, loss, reports, error);
}

static bool run_epochs(struct training *training, FILE *reports, FILE *notes, struct error *error)
{
    const struct progress *progress = &training->optimizer->progress;
    size_t epochs = training->plan.optimizer.epochs;
    if (progress->epochs >= epochs) {
        fprintf(notes,
                "hpstrain: note: the model has had its %lu epochs; raise --epochs for more\n",
                (unsigned long)progress->epochs);
        double loss = evaluate(training, training->weights, &training->data->train).loss;
        if (!report(training, loss, reports, error))
            return false;
    }
    while (progress->epochs < epochs) {
        if (!run_epoch(training, reports, error))
            return false;
        bool due = progress->epochs < epochs && save_is_due(training);
        if (training->best && due && !save(training, error))
            return false;
    }
    return !training->best || save(training, error);
}

bool training_run(struct training *training, FILE *reports, FILE *notes, struct error *error)
{
    return start(training, error) && run_epochs(training, reports, notes, error);
}

bool train(const struct options *options, FILE *reports, FILE *notes, struct error *error)
{
    [[gnu::cleanup(training_close)]] struct training training;
    if (!training_prepare(&training, options, error))
        return false;
    training_introduce(&training, notes);
    training_build(&training, nullptr);
    return training_run(&training, reports, notes, error);
}
