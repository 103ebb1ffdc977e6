/* What a run reports after each epoch. */
#pragma once

#include "trainer/options.h"

enum metric {
    METRIC_STEP,
    METRIC_TRAIN_LOSS,
    METRIC_TRAIN_ERROR,
    METRIC_VAL_LOSS,
    METRIC_VAL_ERROR,
    METRIC_TEST_ERROR,
    METRIC_WEIGHTS,
    METRIC_SECONDS,
    METRIC_COUNT
};

/* One line of JSON, with those of the values that such a run reports. */
void metrics_print(const double values[METRIC_COUNT], const struct options *options,
                   const struct dataset *data, FILE *stream);

/* Fails unless such a run reports the metric. The message begins with its name. */
bool metrics_require(const char *name, const struct options *options, const struct dataset *data,
                     struct error *error);
