/* A study without a daemon: a spec from JSON text, its history and seeded random points. */
#pragma once

#include "core/history.h"
#include "core/memory.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdio.h>

enum { MOST_PARAMETERS = 8 };

#define UNIT "{'type': 'float', 'low': 0, 'high': 1}"
#define TWO_OBJECTIVES                                                                             \
    "'objective': [{'metric': 'a', 'goal': 'minimize'}, {'metric': 'b', 'goal': 'minimize'}]"
#define CONSTRAINED "'constraints': [{'metric': 'size', 'max': 0}]"

struct study {
    struct spec *spec;
    struct history *history;
    unsigned short random[3];
};

static inline void study_clear(struct study *study)
{
    history_destroy(study->history);
    spec_release(study->spec);
}

#define AUTO_STUDY [[gnu::cleanup(study_clear)]]

/* `members` are those of space.json, in single quotes. */
static inline struct study study_of(const char *members)
{
    AUTO_FREE char *text = xasprintf("{%s}", members);
    for (char *c = text; *c; c++)
        if (*c == '\'')
            *c = '"';
    AUTO_JSON json_t *source = json_loads(text, 0, nullptr);
    assert_non_null(source);
    struct error error;
    struct spec *spec = spec_parse(source, &error);
    if (!spec) {
        fail_msg("%s", error.message);
        abort();
    }
    return (struct study){spec, history_create(spec->space, &spec->goals), {1, 2, 3}};
}

static inline double study_uniform(struct study *study)
{
    return erand48(study->random);
}

static inline void study_draw(struct study *study, double *point)
{
    double unit[MOST_PARAMETERS];
    for (size_t i = 0; i < study->spec->space->count; i++)
        unit[i] = study_uniform(study);
    space_from_unit(study->spec->space, unit, point);
}

static inline struct observation *study_add(struct study *study, const double *point, double loss)
{
    struct observation *observation = history_append(study->history, point, true);
    observation->losses[0] = loss;
    return observation;
}

static inline void study_sample(struct study *study, double (*function)(const double *),
                                size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double point[MOST_PARAMETERS];
        study_draw(study, point);
        study_add(study, point, function(point));
    }
}
