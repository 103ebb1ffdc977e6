#include "client/client.h"
#include "client/state.h"
#include "core/memory.h"

#include <math.h>
#include <string.h>

static bool read_result(const char *word, json_t *values, json_t *metrics, struct error *error)
{
    const char *equals = strrchr(word, '='), *text = equals ? equals + 1 : word;
    double number;
    if (!number_from_text(text, &number) && strcmp(text, "null") != 0)
        return fail(error, "expected a number or METRIC=NUMBER, got \"%s\"", word);
    if (!equals)
        return json_array_append_new(values, json_finite(number)) == 0;
    if (json_object_getn(metrics, word, equals - word))
        return fail(error, "%.*s is given twice", (int)(equals - word), word);
    return json_object_setn_new(metrics, word, equals - word, json_finite(number)) == 0 ||
           fail(error, "the name in \"%s\" is not UTF-8", word);
}

/* Sorts --value and the operands after the trial into bare values and named metrics. */
static bool read_results(const struct arguments *arguments, json_t *values, json_t *metrics,
                         struct error *error)
{
    for (size_t i = 2; i < arguments->count; i++)
        if (!read_result(arguments->operands[i], values, metrics, error))
            return false;
    const char *value = arguments_option(arguments, "value");
    if (value && json_array_size(values))
        return fail(error, "give the value either after the trial or with --value, not both");
    return !value || read_result(value, values, metrics, error);
}

static bool fill_params(const struct arguments *arguments, json_t *params, struct error *error)
{
    AUTO_JSON json_t *values = json_array();
    AUTO_JSON json_t *metrics = json_object();
    const char *failure = arguments_option(arguments, "error");
    double seconds = NAN;
    if (!read_results(arguments, values, metrics, error) ||
        !arguments_seconds(arguments, "seconds", &seconds, error))
        return false;
    if (json_array_size(values))
        json_object_set(params, "value",
                        json_array_size(values) > 1 ? values : json_array_get(values, 0));
    if (json_object_size(metrics))
        json_object_set(params, "metrics", metrics);
    if (failure)
        json_object_set_new(params, "error", json_lossy(failure));
    if (arguments_option(arguments, "pruned"))
        json_object_set_new(params, "pruned", json_true());
    if (!json_object_size(params))
        return fail(error, "give the trial's value, or --error if it has none");
    if (!isnan(seconds))
        json_object_set_new(params, "seconds", json_real(seconds));
    return true;
}

static bool run(struct client *client, struct error *error)
{
    AUTO_JSON json_t *params = json_object();
    json_int_t number;
    if (!fill_params(&client->arguments, params, error) ||
        !client_trial_number(client, client->arguments.operands[1], &number, error))
        return false;
    json_object_set_new(params, "trial", json_integer(number));
    AUTO_JSON json_t *trial = client_call_study(client, "trial.tell", json_incref(params), error);
    if (trial && !client_printed_json(client, trial))
        show("Trial %lld is %s\n", number, shown_state(trial));
    return trial;
}

const struct subcommand subcommand_tell = {
    .name = "tell",
    .operands = "STUDY TRIAL [VALUE...] [METRIC=VALUE...]",
    .least = 2,
    .most = ANY_NUMBER,
    .summary = "Record the result of a trial that you asked for",
    .examples = "hpsctl tell recipe 7 0.93\n"
                "hpsctl tell recipe 8 taste=7.5 cost=1.2\n"
                "hpsctl tell recipe 9 --error 'it burnt'",
    .options = {{"value", 0, "VALUE", "the same as a VALUE after the trial"},
                {"error", 0, "TEXT", "the trial failed, for this reason"},
                {"pruned", 0, nullptr, "you stopped it early"},
                {"seconds", 0, "TIME", "how long it took, if not the time since the ask"}},
    .run = run,
};
