/* A small plot for the terminal, drawn in Braille patterns: two by four dots to a character. */
#pragma once

#include "client/terminal.h"

struct point {
    double x, y;
};

struct plot {
    struct point low, high; /* the corners; what lies outside them is not drawn */
    const struct point *dots;
    size_t dot_count;
    const struct point *steps; /* a staircase that stands out from the dots, in order of x */
    size_t step_count;
    bool holds_leftwards; /* a step's height holds to its left; else to its right */
    const char *x_title;
};

/* `rows` lines, and one for the x axis. */
void text_add_plot(struct text *text, const struct plot *plot, const struct terminal *terminal,
                   int rows);
