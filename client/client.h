/* One run of hpsctl: its command line, and a connection that is opened when first needed. */
#pragma once

#include "client/arguments.h"
#include "core/rpc.h"
#include "core/spec.h"

struct client {
    struct arguments arguments;
    const char *study; /* the one that calls are about: at first, the first operand */
    struct rpc *rpc;
    int exit_status; /* for a command that ends in neither success nor an error */
};

void client_disconnect(struct client *client);

/* Each takes over `params`, which may be nullptr. The second adds the study to them. */
json_t *client_call(struct client *client, const char *method, json_t *params, struct error *error);
json_t *client_call_study(struct client *client, const char *method, json_t *params,
                          struct error *error);

/* Returns `params`, or a new object for nullptr, with the study in it. */
json_t *client_add_study(const struct client *client, json_t *params);

/* The two halves of client_call. */
bool client_send(struct client *client, const char *method, json_t *params, struct error *error);
json_t *client_reply(struct client *client, struct error *error);

/* For a method that takes only the study and a trial. */
json_t *client_call_trial(struct client *client, const char *method, json_int_t number,
                          struct error *error);

/* The study's spec, and in `*study`, unless that is nullptr, the study itself. */
struct spec *client_spec(struct client *client, json_t **study, struct error *error);

/* The number of the trial that an operand names: a number, or "best". */
bool client_trial_number(struct client *client, const char *operand, json_int_t *number,
                         struct error *error);

/* With --json, prints the result and returns true. */
bool client_printed_json(const struct client *client, const json_t *result);

/* "hpsctl VERB STUDY", fit to be pasted into a shell. The caller frees it. */
char *client_suggest(const struct client *client, const char *verb);

/* Calls a method that takes only the study, and says what became of it. */
bool client_change_study(struct client *client, const char *method, const char *outcome,
                         struct error *error);

/* Members of what the daemon sent: nullptr, NaN or 0 where absent. */
static inline const char *string_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline double number_at(const json_t *object, const char *key)
{
    return json_number_or_nan(json_object_get(object, key));
}

static inline json_int_t integer_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

/* Of a spec as JSON: whether the daemon runs its trials, or the user asks and tells. */
static inline bool runs_trials(const json_t *spec)
{
    return json_is_array(json_object_get(spec, "command")) ||
           json_is_object(json_object_get(spec, "trainer"));
}
