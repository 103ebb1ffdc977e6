/* An odometer whose wheels come and go with their conditions. */
#include "daemon/search/grid.h"

#include "core/memory.h"
#include "core/model/question.h"

#include <string.h>

static void reset_from(const struct space *space, size_t first, struct random *random,
                       double *point)
{
    for (size_t i = first; i < space->count; i++) {
        const struct parameter *parameter = &space->parameters[i];
        point[i] = NAN;
        if (space_is_active(space, i, point))
            point[i] = parameter_from_unit(parameter, parameter->step ? 0 : random_unit(random));
    }
}

static void advance(const struct space *space, struct random *random, double *point)
{
    for (size_t i = space->count; i--;) {
        const struct parameter *parameter = &space->parameters[i];
        if (parameter->step && point[i] < parameter->high) {
            point[i] = parameter_from_level(parameter, parameter_to_level(parameter, point[i]) + 1);
            reset_from(space, i + 1, random, point);
            return;
        }
    }
    reset_from(space, 0, random, point);
}

void grid_skip_to_new(const struct question *question, double *point)
{
    struct random random = question_random(question);
    size_t taken = history_distinct(question->history) + question->pending_count;
    for (size_t i = 0; i < taken && !question_is_new(question, point); i++)
        advance(question->spec->space, &random, point);
}

/* The state is a point before which all have been tried. */
static void *create(const struct spec *spec)
{
    double *cursor = NEW(double, spec->space->count);
    reset_from(spec->space, 0, &(struct random){}, cursor);
    return cursor;
}

static void propose(void *state, const struct question *question, double *point)
{
    /* A pending trial may yet be withdrawn, so the cursor does not pass it. */
    struct question settled = *question;
    settled.pending_count = 0;
    grid_skip_to_new(&settled, state);
    memcpy(point, state, question->spec->space->count * sizeof *point);
    grid_skip_to_new(question, point);
}

const struct sampler_type sampler_grid = {.create = create, .destroy = free, .propose = propose};
