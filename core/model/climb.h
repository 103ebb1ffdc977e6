/* Looks for the untried point with the highest score, in a space of any shape. */
#pragma once

#include "core/model/question.h"

/* Another model of where good points lie. */
struct guide {
    void (*draw)(void *context, struct random *random, double *point);
    double (*opinion)(void *context, const double *unit); /* is added to the score */
    void *context;
};

/* An opinion that rules a point out, while any other is left. */
constexpr double guide_forbidden = -1e6;

struct climb {
    /* Scores `count` points, given one after another on the unit scales. */
    void (*score)(void *context, const double *units, size_t count, double *scores);
    void *context;
    const double *const *starts; /* promising points on the unit scales; at least one */
    size_t start_count;
    const struct guide *guide; /* or nullptr */
};

/* Writes a tried point if it comes across none that is untried. */
void climb(const struct climb *problem, const struct question *question, struct random *random,
           double *point);
