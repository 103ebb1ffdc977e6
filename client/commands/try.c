#include "client/cell.h"
#include "client/client.h"
#include "client/terminal.h"
#include "core/memory.h"
#include "core/suggest.h"

#include <string.h>

static bool read_assignment(const struct space *space, const char *operand, json_t *params,
                            struct error *error)
{
    const char *equals = strchr(operand, '=');
    if (!equals)
        return fail(error, "expected NAME=VALUE, got \"%s\"", operand);
    AUTO_FREE char *name = xasprintf("%.*s", (int)(equals - operand), operand);
    int index = space_find(space, name);
    if (index < 0)
        return fail_unknown(error, "parameter", name, space->names, space->count);
    if (json_object_get(params, name))
        return fail(error, "%s is given twice", name);
    double number;
    number_from_text(equals + 1, &number);
    json_t *value = cell_to_value(&space->parameters[index], equals + 1, number, error);
    return value ? json_object_set_new(params, name, value) == 0 : fail_within(error, "%s", name);
}

static bool run(struct client *client, struct error *error)
{
    struct spec *spec = client_spec(client, nullptr, error);
    AUTO_JSON json_t *params = json_object();
    bool valid = spec;
    for (size_t i = 1; valid && i < client->arguments.count; i++)
        valid = read_assignment(spec->space, client->arguments.operands[i], params, error);
    spec_release(spec);
    if (!valid)
        return false;
    AUTO_JSON json_t *trial =
        client_call_study(client, "trial.enqueue", json_pack("{sO}", "params", params), error);
    if (trial && !client_printed_json(client, trial))
        show("Trial %lld runs next\n", integer_at(trial, "trial"));
    return trial;
}

const struct subcommand subcommand_try = {
    .name = "try",
    .operands = "STUDY NAME=VALUE...",
    .least = 2,
    .most = ANY_NUMBER,
    .summary = "Run these values next; the sampler fills in the rest",
    .examples = "hpsctl try fashion units=512 activation=relu",
    .run = run,
};
