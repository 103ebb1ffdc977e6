#include "client/state.h"

#include "client/client.h"
#include "core/memory.h"
#include "core/suggest.h"

#include <string.h>

const char *shown_state(const json_t *trial)
{
    const char *state = string_at(trial, "state");
    bool is_infeasible =
        strcmp(state, "complete") == 0 && json_is_false(json_object_get(trial, "feasible"));
    return is_infeasible ? "infeasible" : state;
}

enum style state_style(const char *state)
{
    static const char *const states[] = {"complete", "done",   "failed",
                                         "running",  "paused", "infeasible"};
    static const enum style styles[] = {STYLE_GOOD, STYLE_GOOD,    STYLE_BAD,
                                        STYLE_BUSY, STYLE_WARNING, STYLE_WARNING};
    int index = name_index(state, states, COUNT(states));
    return index < 0 ? STYLE_DIM : styles[index];
}
