/* A draft is checked as `submit` would check it before it is written. */
#include "client/client.h"
#include "client/draft.h"
#include "client/format.h"
#include "client/glob.h"
#include "client/terminal.h"
#include "core/memory.h"
#include "core/preflight.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool names_command(const struct arguments *arguments)
{
    return arguments->count > 1 ||
           (arguments->count &&
            (arguments->options_ended || matches("*.@(py|sh)", arguments->operands[0])));
}

static bool is_usually_maximized(const char *metric)
{
    return matches_any_case(
        "?(*[-_/ .])@(acc|accuracy|auc|auroc|f1|r2|map|iou|miou|dice|bleu|rouge*|score|"
        "reward|precision|recall|throughput)?([-_/ .@0-9]*)",
        metric);
}

static json_t *make_draft(const struct arguments *arguments)
{
    const char *metric = arguments_option(arguments, "metric");
    const char *goal = arguments_option(arguments, "goal");
    json_t *draft;
    if (names_command(arguments)) {
        draft = draft_for_command(arguments->operands, arguments->count);
        metric = metric ? metric : "loss";
    } else if (arguments->count) {
        draft = draft_for_data(arguments->operands[0], arguments_option(arguments, "target"));
    } else {
        draft = draft_for_caller();
    }
    AUTO_FREE char *here = getcwd(nullptr, 0);
    AUTO_FREE char *name = path_stem(json_object_get(draft, "trainer") ? arguments->operands[0]
                                     : here                            ? here
                                                                       : "");
    if (*name)
        json_object_set_new(draft, "name", json_lossy(name));
    if (metric && !goal)
        goal = is_usually_maximized(metric) ? "maximize" : "minimize";
    if (goal)
        json_object_set_new(draft, "objective",
                            json_pack("{so*so}", "metric", metric ? json_lossy(metric) : nullptr,
                                      "goal", json_lossy(goal)));
    return draft;
}

static bool write_new_file(const char *path, const char *text, struct error *error)
{
    FILE *file = fopen(path, "wxe");
    if (!file && errno == EEXIST)
        return fail(error, "%s is there already; name another file with -o", path);
    if (!file)
        return fail_errno(error, "cannot write %s", path);
    fputs(text, file);
    if (fclose(file) == 0)
        return true;
    fail_errno(error, "cannot write %s", path);
    remove(path);
    return false;
}

static void advise(const char *path, const struct spec *spec)
{
    AUTO_TEXT struct text file = {};
    text_add_shell_word(&file, path);
    say("\nWrote %s. Its ranges are guesses: look them over.\n", path);
    if (spec->command)
        say("The command must print a line such as \"%s=0.5\". If it saves checkpoints, pass it\n"
            "{trial_dir} for them, or one trial may resume from another's.\n"
            "  Test it on old output:  hpsctl check %s --log OLD.log\n",
            spec->goals.objectives[0].metric, file.bytes);
    say("  Start the search:       hpsctl submit %s%s\n", file.bytes,
        spec_runs_trials(spec) ? " --wait" : "");
}

static bool save(const char *path, const struct spec *spec, const char *account,
                 struct error *error)
{
    AUTO_FREE char *text = draft_text(spec->source);
    bool to_file = strcmp(path, "-") != 0;
    if (to_file && !write_new_file(path, text, error))
        return false;
    show("%s", text);
    say("%s", account ? account : "");
    if (to_file)
        advise(path, spec);
    return true;
}

static bool run(struct client *client, struct error *error)
{
    const struct arguments *arguments = &client->arguments;
    const char *path = arguments_option(arguments, "output");
    if (arguments_option(arguments, "target") && (!arguments->count || names_command(arguments)))
        return fail(error, "--target names a column of a data file; for a command, use --metric");
    AUTO_JSON json_t *draft = make_draft(arguments);
    struct spec *spec = spec_parse(draft, error);
    AUTO_TEXT struct text account = {};
    bool saved = spec && preflight(spec, nullptr, nullptr, &account, error) &&
                 save(path ? path : "space.json", spec, account.bytes, error);
    spec_release(spec);
    return saved;
}

const struct subcommand subcommand_init = {
    .name = "init",
    .operands = "[DATA | -- COMMAND...]",
    .most = ANY_NUMBER,
    .summary = "Write a first space.json for a data file or a command",
    .examples = "hpsctl init houses.csv --target price\n"
                "hpsctl init --metric val_loss -- python train.py --lr 0.01 --epochs 20",
    .options = {{"output", 'o', "FILE", "where to write it, if not space.json; - only prints it"},
                {"target", 0, "COLUMN", "the column of the data to predict"},
                {"metric", 0, "NAME", "what the command prints, if not loss"},
                {"goal", 0, "GOAL", "minimize or maximize; else guessed from the metric's name"}},
    .run = run,
};
