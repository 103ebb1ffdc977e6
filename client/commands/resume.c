#include "client/client.h"
#include "client/progress.h"
#include "core/fields.h"
#include "core/memory.h"

static bool run(struct client *client, struct error *error)
{
    int64_t trials = 0;
    double seconds = 0;
    if (!arguments_integer(&client->arguments, "trials", 1, LARGEST_INTEGER, &trials, error) ||
        !arguments_seconds(&client->arguments, "seconds", &seconds, error))
        return false;
    AUTO_JSON json_t *study =
        client_call_study(client, "study.resume",
                          json_pack("{so*so*}", "trials", trials ? json_integer(trials) : nullptr,
                                    "seconds", seconds ? json_real(seconds) : nullptr),
                          error);
    if (!study || client_printed_json(client, study))
        return study;
    struct progress progress = progress_of(study);
    const char *reason = string_at(study, "reason");
    AUTO_TEXT struct text count = {};
    text_add_trial_count(&count, &progress);
    show("%s is %s, at %s trials%s%s\n", client->study, string_at(study, "state"), count.bytes,
         reason ? ": " : "", reason ? reason : "");
    return true;
}

const struct subcommand subcommand_resume = {
    .name = "resume",
    .operands = "STUDY",
    .least = 1,
    .most = 1,
    .summary = "Go on with a study that was paused or has ended",
    .examples = "hpsctl resume fashion\n"
                "hpsctl resume fashion --trials +50 --seconds +10m",
    .options = {{"trials", 0, "+N", "add N trials to the budget"},
                {"seconds", 0, "+TIME", "add time to the budget: 90, 10m or 2h"}},
    .run = run,
};
