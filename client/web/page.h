/* The one page behind both `report` and `dashboard`, with its styles, scripts and chart library. */
#pragma once

#include "core/text.h"

/* Fails if hpsctl was built without the chart library. */
bool page_is_available(struct error *error);

/* Whether the file begins as the page does. */
bool page_is_in_file(const char *path);

/* `data` is a study as JSON; with "null", the page fetches studies from where it is served. */
void text_add_page(struct text *text, const char *data);
