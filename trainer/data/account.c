/* Users' text in the account of columns: short, and with nothing that a terminal would obey. */
#include "trainer/data/account.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SHOWN = 40, WORDS_SHOWN = 6, MOST_LISTED = 40 };

static void account_text(struct blob *account, const char *text)
{
    size_t length = strnlen(text, LONGEST_SHOWN), start = account->size;
    while (length && (text[length] & 0xc0) == 0x80) /* within a UTF-8 character */
        length--;
    blob_printf(account, "%.*s%s", (int)length, text, text[length] ? "..." : "");
    for (char *at = account->bytes + start; *at; at++)
        *at = iscntrl((unsigned char)*at) ? ' ' : *at;
}

void account_column(struct blob *account, const struct source *source, size_t column)
{
    if (source->names && *source->names[column])
        account_text(account, source->names[column]);
    else
        blob_printf(account, "%s %zu", source->sparse ? "index" : "column",
                    column + !source->sparse);
}

void account_words(struct blob *account, const struct vocabulary *vocabulary)
{
    for (size_t i = 0; i < vocabulary->count && i < WORDS_SHOWN; i++) {
        blob_printf(account, "%s", i ? ", " : " (");
        account_text(account, vocabulary->words[i]->spelling);
    }
    blob_printf(account, "%s)", vocabulary->count > WORDS_SHOWN ? ", ..." : "");
}

void account_finish(struct blob *account, struct run *run)
{
    if (!run->verdict.size)
        return;
    blob_printf(account, "  ");
    account_column(account, run->source, run->first);
    if (run->last > run->first) {
        blob_printf(account, " to ");
        account_column(account, run->source, run->last);
    }
    blob_printf(account, ": %s\n", run->verdict.bytes);
    free(run->verdict.bytes);
    run->verdict = (struct blob){0};
}

void account_extend(struct blob *account, struct run *run, size_t column, const char *verdict)
{
    bool listed = run->source->names && run->source->columns <= MOST_LISTED;
    if (listed || !run->verdict.size || strcmp(run->verdict.bytes, verdict) != 0) {
        account_finish(account, run);
        run->first = column;
        blob_printf(&run->verdict, "%s", verdict);
    }
    run->last = column;
}
