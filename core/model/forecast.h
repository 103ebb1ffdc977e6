/* Where an unfinished curve will end, going by how the finished ones went on. */
#pragma once

#include "core/curve.h"

/* A deficit is a loss less a rival's, on a scale that is logarithmic beyond about 1. */
struct forecast {
    double present;         /* the deficit at the curve's last step */
    double mean, deviation; /* of the deficit at the end */
    double scale;           /* of the latter, in units of the loss */
};

/* Finishers are oldest first, and the rival is one of them. The spec has `max_steps`. */
struct forecast forecast_make(const struct curve *curve, const struct curve *rival,
                              const struct curve *const *finishers, size_t count, size_t objective);

/* The final loss less the rival's, if it turns out so many deviations worse than expected. */
double forecast_gap(const struct forecast *forecast, double deviations);
