#include "trainer/metrics.h"

#include "core/suggest.h"

static const char *const names[METRIC_COUNT] = {
    [METRIC_STEP] = "step",
    [METRIC_TRAIN_LOSS] = "train_loss",
    [METRIC_TRAIN_ERROR] = "train_error",
    [METRIC_VAL_LOSS] = "val_loss",
    [METRIC_VAL_ERROR] = "val_error",
    [METRIC_TEST_ERROR] = "test_error",
    [METRIC_WEIGHTS] = "weights",
    [METRIC_SECONDS] = "seconds",
};

/* What the run lacks to report the metric, or nullptr. */
static const char *lack(enum metric metric, const struct options *options,
                        const struct dataset *data)
{
    switch (metric) {
    case METRIC_TRAIN_ERROR:
        return options->train_error ? nullptr : "the option \"train_error\"";
    case METRIC_VAL_LOSS:
    case METRIC_VAL_ERROR:
        return data->validation.count ? nullptr : "a \"validation\" other than 0";
    case METRIC_TEST_ERROR:
        return data->test.count ? nullptr : "the option \"test\"";
    default:
        return nullptr;
    }
}

void metrics_print(const double values[METRIC_COUNT], const struct options *options,
                   const struct dataset *data, FILE *stream)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (lack(metric, options, data))
            continue;
        bool is_count = metric == METRIC_STEP || metric == METRIC_WEIGHTS;
        fprintf(stream, "%s\"%s\": ", metric ? ", " : "{", names[metric]);
        fprintf(stream,
                is_count                   ? "%.0f"
                : metric == METRIC_SECONDS ? "%.4f"
                                           : "%.7g",
                values[metric]);
    }
    fputs("}\n", stream);
}

bool metrics_require(const char *name, const struct options *options, const struct dataset *data,
                     struct error *error)
{
    int metric = name_index(name, names, METRIC_COUNT);
    if (metric < 0) {
        fail_unknown(error, "metric of the trainer", name, names, METRIC_COUNT);
        return fail_within(error, "%s", name);
    }
    const char *lacking = lack(metric, options, data);
    return !lacking || fail(error, "%s: the trainer reports %s only with %s", name, name, lacking);
}
