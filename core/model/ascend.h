/* Follows a function's gradient uphill by L-BFGS, within a cube around the origin. */
#pragma once

struct ascent {
    /* Returns the value at a point, and writes the gradient there. */
    double (*function)(unsigned size, const double *point, double *gradient, void *context);
    void *context;
    unsigned size, most_evaluations;
    double bound;     /* on each coordinate, either way */
    double tolerance; /* a step that gains less is the last */
};

/* However it stops, it leaves a point that is as good as the start or better. */
void ascend(const struct ascent *ascent, double *point);
