/* Letters between ranks that go at their own pace. Sending never waits, and a letter is seen only
 * once all of it has come, so a rank that stalls or dies holds up nobody who does not need its
 * answer. Letters from one rank arrive in order. A letter to oneself is handed over, not copied. */
#pragma once

#include "trainer/dist/world.h"

#include <sys/queue.h>

/* Kinds from KIND_FIRST on, and what the other fields mean in them, belong to each strategy. */
enum { KIND_STOP, KIND_GOODBYE, KIND_FIRST };

struct heading {
    alignas(LINE * sizeof(float)) uint32_t kind;
    uint32_t flags;
    uint32_t index, count;
    uint64_t round, step, first;
    double fraction;
    struct score score;
};

struct letter {
    TAILQ_ENTRY(letter) link;
    MPI_Request request;
    size_t peer;
    size_t size, capacity; /* of the payload, in floats */

    /* What travels. */
    struct heading heading;
    float payload[];
};

TAILQ_HEAD(letters, letter);

struct post {
    struct world *world;
    MPI_Datatype line;
    struct letters outgoing, incoming, spare;
    bool *delayed; /* [ranks] scratch */
};

void post_open(struct post *post, struct world *world);

/* Rank 0 tells the others to stop; they call this when they get that letter. */
void post_close(struct post *post);

/* `size` is a multiple of LINE. The payload is not cleared. */
struct letter *post_draft(struct post *post, size_t size);

/* Both take the letter over. */
void post_send(struct post *post, size_t rank, struct heading heading, struct letter *letter);
void post_recycle(struct post *post, struct letter *letter);

/* A letter that is only a heading. */
void post_tell(struct post *post, size_t rank, struct heading heading);

/* The next letter that has come, or nullptr. The caller recycles it. */
struct letter *post_receive(struct post *post);
