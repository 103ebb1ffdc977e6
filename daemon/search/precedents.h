/* The trials that a running one is judged against. */
#pragma once

#include "core/model/outlook.h"
#include "daemon/search/runs.h"

struct precedents {
    const struct spec *spec;
    struct runs recent;     /* the latest trials to report, whatever became of them */
    struct runs finishers;  /* complete and feasible: the latest, and the best of all time */
    size_t fitted;          /* the number of trials at which the last fit was due */
    struct lesson *lessons; /* for each objective; nullptr where no forecasts are wanted */
};

void precedents_init(struct precedents *precedents, const struct spec *spec, bool forecasts);
void precedents_clear(struct precedents *precedents);

/* Takes note that a run, which has reported, has come to its final state. */
void precedents_learn(struct precedents *precedents, struct run *run);

/* There must be a finisher. It is valid until the next run ends. */
const struct outlook *precedents_outlook(struct precedents *precedents, size_t objective);
