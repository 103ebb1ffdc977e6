#include "client/web/page.h"

#include <string.h>

/* From embed.py. The data goes between them. */
extern const char page_start[], page_end[];

bool page_is_available(struct error *error)
{
    return *page_start || fail_as(error, ERROR_FAILED,
                                  "this hpsctl was built without the chart library; install d3 "
                                  "(Debian's node-d3) and build it again");
}

void text_add_page(struct text *text, const char *data)
{
    text_add_string(text, page_start);
    /* Without any "<", no string can close the element that the data stands in. */
    for (const char *end; (end = strchr(data, '<')); data = end + 1) {
        text_add(text, data, end - data);
        text_add_string(text, "\\u003c");
    }
    text_add_string(text, data);
    text_add_string(text, page_end);
}
