#include "client/client.h"
#include "client/terminal.h"

static bool run(struct client *client, struct error *error)
{
    json_int_t number;
    if (!client_trial_number(client, client->arguments.operands[1], &number, error))
        return false;
    AUTO_JSON json_t *trial = client_call_trial(client, "trial.kill", number, error);
    if (trial && !client_printed_json(client, trial))
        show("Trial %lld is %s\n", number, string_at(trial, "state"));
    return trial;
}

const struct subcommand subcommand_kill = {
    .name = "kill",
    .operands = "STUDY TRIAL",
    .least = 2,
    .most = 2,
    .summary = "Cancel one trial; the study goes on",
    .examples = "hpsctl kill fashion 17",
    .run = run,
};
