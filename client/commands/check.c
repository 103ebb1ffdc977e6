/* Runs the daemon's own checks, here and without it. */
#include "client/client.h"
#include "client/describe.h"
#include "client/rehearsal.h"
#include "client/terminal.h"
#include "core/preflight.h"

static bool check(const struct client *client, const struct spec *spec, const char *account,
                  struct error *error)
{
    const char *log = arguments_option(&client->arguments, "log");
    AUTO_JSON json_t *findings = typical_trial(spec);
    if (log && !rehearsal_read(spec, log, findings, error))
        return false;
    if (client_printed_json(client, findings))
        return true;
    show("%s", account ? account : "");
    describe_spec(spec, json_object_get(findings, "command"));
    if (log)
        rehearsal_print(spec, findings);
    return true;
}

static bool run(struct client *client, struct error *error)
{
    const char *path = client->arguments.operands[0];
    AUTO_JSON json_t *source = json_read_file(input_path(path), error);
    if (!source)
        return false;
    struct spec *spec = spec_parse(source, error);
    AUTO_TEXT struct text account = {};
    bool is_sound = spec && preflight(spec, nullptr, nullptr, &account, error)
                        ? check(client, spec, account.bytes, error)
                        : fail_within(error, "%s", path);
    spec_release(spec);
    return is_sound;
}

const struct subcommand subcommand_check = {
    .name = "check",
    .operands = "FILE",
    .least = 1,
    .most = 1,
    .summary = "Check a space.json, and show what would run; needs no daemon",
    .examples = "hpsctl check space.json\n"
                "python train.py 2>&1 | hpsctl check space.json --log -",
    .options = {{"log", 0, "FILE", "show what would be read from this output"}},
    .run = run,
};
