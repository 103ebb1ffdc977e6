/* One shard of the weights, moved by the trainer's own rule as each gradient arrives. */
#include "core/memory.h"
#include "trainer/dist/downpour.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

struct server {
    struct objective objective; /* only its space */
    struct optimizer *optimizer;
    float *weights;
    double epochs; /* the furthest that any replica has come */
};

struct server *server_create(const struct training *training, const struct letter *state)
{
    size_t vectors = training->optimizer->type->memory, size = state->size / (1 + vectors);
    struct optimizer_settings settings = training->plan.optimizer;
    settings.clip = 0;
    struct server *server = NEW(struct server, 1);
    server->objective.space = (struct space){.engine = training->engine, .size = size};
    server->weights = floats_create(size);
    server->optimizer = optimizer_create(&settings, &server->objective, server->weights);
    server->optimizer->progress.steps = state->heading.step;
    server->epochs = (double)state->heading.round;
    memcpy(server->weights, state->payload, size * sizeof(float));
    memcpy(server->optimizer->memory, state->payload + size, vectors * size * sizeof(float));
    return server;
}

void server_destroy(struct server *server)
{
    if (!server)
        return;
    optimizer_destroy(server->optimizer);
    floats_destroy(server->weights);
    free(server);
}

/* In runs short enough for the new weights to be copied while they are still in the cache. */
void server_answer(struct server *server, struct post *post, const struct letter *request)
{
    enum { RUN = 2048 };
    struct heading heading = request->heading;
    struct optimizer *optimizer = server->optimizer;
    size_t size = server->objective.space.size;
    size_t weights = heading.flags & WANTS_WEIGHTS ? size : 0;
    size_t memory = heading.flags & WANTS_MEMORY ? optimizer->type->memory * size : 0;
    struct letter *reply = post_draft(post, weights + memory);

    server->epochs = fmax(server->epochs, (double)heading.round + heading.fraction);
    struct update update = optimizer_next_update(optimizer, server->epochs);
    optimizer->progress.steps += heading.count > 0;
    for (size_t first = 0; first < size; first += RUN) {
        size_t count = MIN(RUN, size - first);
        if (heading.count)
            update.apply(update.context, first, count, request->payload + first);
        if (weights)
            memcpy(reply->payload + first, server->weights + first, count * sizeof(float));
    }
    memcpy(reply->payload + weights, optimizer->memory, memory * sizeof(float));
    heading.kind = KIND_REPLY;
    post_send(post, request->peer, heading, reply);
}
