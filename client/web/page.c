#include "client/web/page.h"

#include "client/web/parts.h"

#include <stdio.h>
#include <string.h>

bool page_is_available(struct error *error)
{
    return *page_parts.library ||
           fail_as(error, ERROR_FAILED,
                   "this hpsctl was built without the chart library; install d3 "
                   "(Debian's node-d3) and build it again");
}

bool page_is_in_file(const char *path)
{
    char head[BUFSIZ];
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    head[fread(head, 1, sizeof head - 1, file)] = '\0';
    fclose(file);
    return strstr(head, "\n<title>hps</title>\n<style>");
}

/* Adds what comes before a mark, and moves past the mark. If there is none, it does nothing. */
static bool add_up_to(struct text *text, const char **rest, const char *mark)
{
    const char *found = strstr(*rest, mark);
    if (!found)
        return false;
    text_add(text, *rest, found - *rest);
    *rest = found + strlen(mark);
    return true;
}

void text_add_page(struct text *text, const char *data)
{
    const char *frame = page_parts.frame;
    add_up_to(text, &frame, "@STYLE@");
    text_add_string(text, page_parts.style);
    add_up_to(text, &frame, "@DATA@");
    /* Without any "<", no string can close the element that the data stands in. */
    while (add_up_to(text, &data, "<"))
        text_add_string(text, "\\u003c");
    text_add_string(text, data);
    add_up_to(text, &frame, "@LIBRARY@");
    text_add_string(text, page_parts.library);
    add_up_to(text, &frame, "@SCRIPTS@");
    text_add_string(text, page_parts.scripts);
    text_add_string(text, frame);
}
