/* Users' text in the account of columns: short, and with nothing that a terminal would obey. */
#include "trainer/data/account.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_SHOWN = 40, WORDS_SHOWN = 6, MOST_LISTED = 40 };

static void account_text(struct text *account, const char *text)
{
    size_t length = strnlen(text, LONGEST_SHOWN), start = account->length;
    while (length && (text[length] & 0xc0) == 0x80) /* within a UTF-8 character */
        length--;
    text_printf(account, "%.*s%s", (int)length, text, text[length] ? "..." : "");
    for (char *at = account->bytes + start; *at; at++)
        *at = iscntrl((unsigned char)*at) ? ' ' : *at;
}

void account_column(struct text *account, const struct source *source, size_t column)
{
    if (source->names && *source->names[column])
        account_text(account, source->names[column]);
    else
        text_printf(account, "%s %zu", source->sparse ? "index" : "column",
                    column + !source->sparse);
}

void account_words(struct text *account, const struct vocabulary *vocabulary)
{
    for (size_t i = 0; i < vocabulary->count && i < WORDS_SHOWN; i++) {
        text_printf(account, "%s", i ? ", " : " (");
        account_text(account, vocabulary->words[i]->spelling);
    }
    text_printf(account, "%s)", vocabulary->count > WORDS_SHOWN ? ", ..." : "");
}

static void account_new_in(struct text *account, const struct vocabulary *known,
                           const struct source *source, size_t column)
{
    struct vocabulary new = {};
    size_t rows = 0;
    for (size_t row = 0; row < source->rows; row++) {
        struct value value = source_value(source, row, column);
        if (value.kind == CELL_MISSING || vocabulary_find(known, &value))
            continue;
        rows++;
        if (new.count <= WORDS_SHOWN)
            vocabulary_add(&new, &value);
    }
    if (rows) {
        text_printf(account, "  ");
        account_column(account, source, column);
        text_printf(account, ": taken as missing in %zu row%s, for values new to the model", rows,
                    rows == 1 ? "" : "s");
        account_words(account, &new);
        text_printf(account, "\n");
    }
    vocabulary_clear(&new);
}

bool account_new_words(struct text *account, const struct binding *binding)
{
    const struct source *source = binding->source;
    size_t before = account->length;
    for (size_t column = 0; !source->sparse && column < source->columns; column++)
        if (binding->features[column] && binding->features[column]->categories.count)
            account_new_in(account, &binding->features[column]->categories, source, column);
    return account->length > before;
}

void account_finish(struct text *account, struct run *run)
{
    if (!run->verdict.length)
        return;
    text_printf(account, "  ");
    account_column(account, run->source, run->first);
    if (run->last > run->first) {
        text_printf(account, " to ");
        account_column(account, run->source, run->last);
    }
    text_printf(account, ": %s\n", run->verdict.bytes);
    text_clear(&run->verdict);
}

void account_extend(struct text *account, struct run *run, size_t column, const char *verdict)
{
    bool listed = run->source->names && run->source->columns <= MOST_LISTED;
    if (listed || !run->verdict.length || strcmp(run->verdict.bytes, verdict) != 0) {
        account_finish(account, run);
        run->first = column;
        text_add_string(&run->verdict, verdict);
    }
    run->last = column;
}
