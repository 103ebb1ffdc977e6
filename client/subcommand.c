#include "client/subcommand.h"

#include "core/memory.h"
#include "core/suggest.h"

#include <stdio.h>
#include <string.h>

#define ADDRESS(name) &subcommand_##name,
#define NAME(name) #name,
static const struct subcommand *const subcommands[] = {SUBCOMMANDS(ADDRESS)};
static const char *const names[] = {SUBCOMMANDS(NAME)};

static const char common_options[] =
    "  --dir FOLDER         the daemon's state folder ($HPS_DIR, or ~/.local/state/hps)\n"
    "  --json               print the result as JSON\n"
    "  -h, --help           show this help\n";

/* What other tools call our commands. */
static const char *const misnomers[][2] = {
    {"start", "hpsd start"},    {"stop", "hpsd stop"}, {"list", "status"}, {"ls", "status"},
    {"studies", "status"},      {"show", "status"},    {"run", "submit"},  {"create", "submit"},
    {"export", "trials --csv"}, {"enqueue", "try"},    {"rm", "delete"},
};

static const char *meaning_of(const char *unknown)
{
    for (size_t i = 0; i < COUNT(misnomers); i++)
        if (strcmp(unknown, misnomers[i][0]) == 0)
            return misnomers[i][1];
    return nearest_name(unknown, names, COUNT(names));
}

const struct subcommand *subcommand_find(const char *name, struct error *error)
{
    int index = name_index(name, names, COUNT(names));
    if (index >= 0)
        return subcommands[index];
    const char *meant = meaning_of(name);
    if (meant)
        fail(error, "unknown command \"%s\"; did you mean \"%s\"?", name, meant);
    else
        fail(error, "unknown command \"%s\"; hpsctl --help lists them", name);
    return nullptr;
}

static void print_overview()
{
    puts("usage: hpsctl [--dir FOLDER] [--json] COMMAND ...\n\n"
         "Runs hyper-parameter searches on the daemon hpsd, and shows their results.\n\nCommands:");
    for (size_t i = 0; i < COUNT(subcommands); i++)
        printf("  %-11s %s\n", subcommands[i]->name, subcommands[i]->summary);
    printf("\nOptions:\n%s"
           "  --version            show the version\n\n"
           "Examples:\n"
           "  hpsd start\n"
           "  hpsctl init --metric loss -- python train.py --lr 0.01\n"
           "  hpsctl submit space.json --wait\n"
           "  hpsctl submit --help\n",
           common_options);
}

static void print_option(const struct option_type *option)
{
    char letter[] = {'-', option->letter, ',', ' ', '\0'};
    AUTO_FREE char *spelling = xasprintf("%s--%s %s", option->letter ? letter : "", option->name,
                                         option->value ? option->value : "");
    printf("  %-20s %s\n", spelling, option->help);
}

void subcommand_print_help(const struct subcommand *subcommand)
{
    if (!subcommand) {
        print_overview();
        return;
    }
    printf("usage: hpsctl %s [OPTIONS] %s\n\n%s.\n\nOptions:\n", subcommand->name,
           subcommand->operands, subcommand->summary);
    for (size_t i = 0; i < MOST_OPTIONS && subcommand->options[i].name; i++)
        print_option(&subcommand->options[i]);
    printf("%s\nExamples:\n", common_options);
    AUTO_FREE char *examples = xstrdup(subcommand->examples);
    for (char *rest = examples; rest;)
        printf("  %s\n", strsep(&rest, "\n"));
}
