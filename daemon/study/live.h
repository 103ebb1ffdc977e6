/* A study's queued and running trials: the only ones that are kept in memory. */
#pragma once

#include "core/space.h"
#include "core/trial.h"

struct live_trial {
    int64_t number;
    enum trial_state state;
    json_t *params;
    double *point;
    bool in_space;
    char *token;
    double heard;  /* when it last started or reported, on the steady clock */
    bool is_taken; /* queued, but on its way to running */
};

/* Starts as {0}. In order of number. */
struct live_trials {
    struct live_trial *items;
    size_t count, capacity;
};

/* Adds, updates or removes the trial, as its state asks. */
void live_track(struct live_trials *live, const struct space *space, const struct trial *trial);

/* Works the points out again, for another space. */
void live_place(struct live_trials *live, const struct space *space);

/* Each returns nullptr if there is none. The result lasts until the next change. */
struct live_trial *live_find(const struct live_trials *live, int64_t number);
struct live_trial *live_find_token(const struct live_trials *live, const char *token);
struct live_trial *live_next_queued(const struct live_trials *live);

void live_clear(struct live_trials *live);
