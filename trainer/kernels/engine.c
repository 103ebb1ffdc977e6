#include "trainer/kernels/engine.h"

#include "core/memory.h"

/* Less than this is done before another thread has heard of it. */
enum { LEAST_FLOATS_PER_THREAD = 1 << 13 };

struct engine *engine_create(const struct kernels *kernels, size_t threads)
{
    struct engine *engine = NEW(struct engine, 1);
    engine->kernels = kernels;
    engine->team = team_create(threads);
    engine->scratch = NEW(struct scratch, threads);
    for (size_t i = 0; i < team_size(engine->team); i++) {
        engine->scratch[i].packed = floats_create(TILE_DEPTH * PANEL_WIDTH);
        engine->scratch[i].sums = floats_create(BAND_ROWS * PANEL_WIDTH);
    }
    return engine;
}

void engine_destroy(struct engine *engine)
{
    if (!engine)
        return;
    for (size_t i = 0; i < team_size(engine->team); i++) {
        floats_destroy(engine->scratch[i].packed);
        floats_destroy(engine->scratch[i].sums);
        free(engine->scratch[i].nonzeros);
    }
    free(engine->scratch);
    team_destroy(engine->team);
    free(engine);
}

struct division {
    size_t count;
    range_job *job;
    void *context;
};

static void run_range(void *context, size_t part, size_t parts)
{
    const struct division *division = context;
    size_t first = division->count * part / parts, end = division->count * (part + 1) / parts;
    if (first < end)
        division->job(division->context, first, end - first);
}

void engine_divide(struct engine *engine, size_t count, size_t floats, range_job *job,
                   void *context)
{
    struct division division = {count, job, context};
    team_run(engine->team, count * floats / LEAST_FLOATS_PER_THREAD, run_range, &division);
}
