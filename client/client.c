#include "client/client.h"

#include "client/format.h"
#include "client/terminal.h"
#include "core/memory.h"

#include <string.h>

void client_disconnect(struct client *client)
{
    rpc_close(client->rpc);
    client->rpc = nullptr;
}

bool client_send(struct client *client, const char *method, json_t *params, struct error *error)
{
    if (!client->rpc) {
        AUTO_FREE char *folder = state_folder(client->arguments.folder, error);
        client->rpc = folder ? rpc_connect(folder, error) : nullptr;
    }
    if (client->rpc)
        rpc_send(client->rpc, method, params);
    else
        json_decref(params);
    return client->rpc;
}

json_t *client_reply(struct client *client, struct error *error)
{
    json_t *result = rpc_reply(client->rpc, error);
    if (rpc_is_broken(client->rpc))
        client_disconnect(client);
    return result;
}

json_t *client_call(struct client *client, const char *method, json_t *params, struct error *error)
{
    return client_send(client, method, params, error) ? client_reply(client, error) : nullptr;
}

json_t *client_add_study(const struct client *client, json_t *params)
{
    params = params ? params : json_object();
    json_object_set_new(params, "study", json_lossy(client->study));
    return params;
}

json_t *client_call_study(struct client *client, const char *method, json_t *params,
                          struct error *error)
{
    return client_call(client, method, client_add_study(client, params), error);
}

json_t *client_call_trial(struct client *client, const char *method, json_int_t number,
                          struct error *error)
{
    return client_call_study(client, method, json_pack("{sI}", "trial", number), error);
}

struct spec *client_spec(struct client *client, json_t **study, struct error *error)
{
    AUTO_JSON json_t *found = client_call_study(client, "study.get", nullptr, error);
    if (study)
        *study = json_incref(found);
    return found ? spec_parse(json_object_get(found, "spec"), error) : nullptr;
}

static bool best_number(struct client *client, json_int_t *number, struct error *error)
{
    AUTO_JSON json_t *best = client_call_study(client, "study.best", nullptr, error);
    const json_t *trials = json_object_get(best, "trials");
    if (!best)
        return false;
    if (!json_array_size(trials))
        return fail_as(error, ERROR_NOT_FOUND, "%s has no best trial yet", client->study);
    AUTO_FREE char *listing = client_suggest(client, "best");
    *number = integer_at(json_array_get(trials, 0), "trial");
    return json_array_size(trials) == 1 ||
           fail(error, "no one trial is best on all objectives; pick a number from: %s", listing);
}

bool client_trial_number(struct client *client, const char *operand, json_int_t *number,
                         struct error *error)
{
    if (strcmp(operand, "best") == 0)
        return best_number(client, number, error);
    *number = strtoll(operand, nullptr, 10);
    return (*operand && !operand[strspn(operand, "0123456789")]) ||
           fail(error, "expected a trial's number or \"best\", got \"%s\"", operand);
}

bool client_printed_json(const struct client *client, const json_t *result)
{
    if (client->arguments.json) {
        print_json(result);
        putchar('\n');
    }
    return client->arguments.json;
}

char *client_suggest(const struct client *client, const char *verb)
{
    struct text line = {};
    text_add_string(&line, "hpsctl ");
    if (client->arguments.folder) {
        text_add_string(&line, "--dir ");
        text_add_shell_word(&line, client->arguments.folder);
        text_add_string(&line, " ");
    }
    text_printf(&line, "%s %s", verb, *client->study == '-' ? "-- " : "");
    text_add_shell_word(&line, client->study);
    return text_take(&line);
}

bool client_change_study(struct client *client, const char *method, const char *outcome,
                         struct error *error)
{
    AUTO_JSON json_t *study = client_call_study(client, method, nullptr, error);
    if (study && !client_printed_json(client, study))
        show("%s %s\n", client->study, outcome);
    return study;
}
