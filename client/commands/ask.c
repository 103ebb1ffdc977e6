#include "client/client.h"
#include "client/listing.h"

static bool run(struct client *client, struct error *error)
{
    AUTO_JSON json_t *trial = client_call_study(client, "trial.ask", nullptr, error);
    if (!trial || client_printed_json(client, trial))
        return trial;
    AUTO_JSON json_t *members = json_pack("{sO}", "trial", json_object_get(trial, "trial"));
    json_object_update(members, json_object_get(trial, "params"));
    print_members(members, "");
    return true;
}

const struct subcommand subcommand_ask = {
    .name = "ask",
    .operands = "STUDY",
    .least = 1,
    .most = 1,
    .summary = "Get the next values to try by yourself",
    .examples = "hpsctl ask recipe\n"
                "hpsctl ask recipe --json | jq .params",
    .run = run,
};
