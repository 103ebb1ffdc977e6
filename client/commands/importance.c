#include "client/client.h"
#include "client/listing.h"

#include <math.h>

enum { BAR_WIDTH = 40 };

static void print_shares(json_t *shares)
{
    struct terminal terminal = terminal_of(stdout);
    struct listing *listing = listing_create(terminal);
    listing_add_column(listing, "parameter");
    listing_add_column(listing, " share");
    listing_add_column(listing, "");
    const char *name;
    json_t *share;
    json_object_foreach (shares, name, share) {
        AUTO_TEXT struct text bar = {};
        text_add_string(&bar, "");
        for (long i = 0; terminal.width && i < lround(json_number_value(share) * BAR_WIDTH); i++)
            text_add_string(&bar, "■");
        listing_add(listing, STYLE_PLAIN, "%s", name);
        listing_add(listing, STYLE_PLAIN, "%5.1f%%", 100 * json_number_value(share));
        listing_add(listing, STYLE_BUSY, "%s", bar.bytes);
    }
    listing_print(listing);
    listing_destroy(listing);
}

static bool mention_other_objectives(struct client *client, struct error *error)
{
    AUTO_JSON json_t *study = client_call_study(client, "study.get", nullptr, error);
    const json_t *objectives = json_object_get(study, "objectives");
    if (json_array_size(objectives) > 1)
        say("These are the shares in %s; for another objective, add --metric NAME\n",
            string_at(json_array_get(objectives, 0), "metric"));
    return study;
}

static bool run(struct client *client, struct error *error)
{
    const char *metric = arguments_option(&client->arguments, "metric");
    AUTO_JSON json_t *result = client_call_study(
        client, "study.importance",
        metric ? json_pack("{so}", "metric", json_lossy(metric)) : nullptr, error);
    if (!result || client_printed_json(client, result))
        return result;
    print_shares(json_object_get(result, "importance"));
    if (json_object_get(result, "warning"))
        say("Warning: %s\n", string_at(result, "warning"));
    return metric || mention_other_objectives(client, error);
}

const struct subcommand subcommand_importance = {
    .name = "importance",
    .operands = "STUDY",
    .least = 1,
    .most = 1,
    .summary = "Show how much each parameter matters",
    .examples = "hpsctl importance fashion",
    .options = {{"metric", 0, "NAME", "which of several objectives"}},
    .run = run,
};
