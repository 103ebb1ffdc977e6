/* Studies: what was submitted, and how far each has come. */
#pragma once

#include "core/trial.h"
#include "store/store.h"

enum study_state {
    STUDY_RUNNING,
    STUDY_PAUSED,
    STUDY_DONE,
    STUDY_FAILED,
    STUDY_CANCELLED,
    STUDY_DELETED, /* until its processes, folders and rows are gone */
    STUDY_STATES,
};
extern const char *const study_state_names[STUDY_STATES];

struct progress {
    enum study_state state;
    char reason[1200], warning[200];
    int64_t revision; /* of the spec */
    double seconds;   /* that it has run */
    int64_t counts[TRIAL_STATES];
    int64_t best_trial;
    double best_loss;      /* NaN until there is a best trial */
    int64_t budget_trials; /* the spec's, unless resuming has changed them; 0 for no limit */
    double budget_seconds;
    int64_t forgiven;     /* failures that are no reason to give up */
    bool used_up;         /* every point of the space has been taken */
    int64_t space_since;  /* the number of the first trial made with the present parameters */
    int64_t length_since; /* likewise, of the first to start with the present `max_steps` */
};

/* It owns its strings and JSON members. */
struct study_record {
    int64_t id;
    char *name; /* nullptr once deleted */
    json_t *spec;
    int64_t seed;
    char *cwd;
    json_t *environment;
    double created;
};

void study_record_clear(struct study_record *record);

/* The study that follows the id `after`, if there is one. */
bool store_next_study(struct store *store, int64_t after, struct study_record *record);

bool store_has_study(struct store *store, const char *name);

/* Sets the record's id. */
void store_insert_study(struct store *store, struct study_record *record);
void store_update_spec(struct store *store, int64_t study, const json_t *spec, int64_t seed);

void store_load_progress(struct store *store, int64_t study, struct progress *progress);
void store_save_progress(struct store *store, int64_t study, const struct progress *progress);

/* Frees the name, and takes the study out of `results`. */
void store_hide_study(struct store *store, int64_t study);

/* Removes some of a hidden study's rows, so as not to hold up others. True once all are gone. */
bool store_purge_study(struct store *store, int64_t study);
