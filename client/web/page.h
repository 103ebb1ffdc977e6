/* The one page behind both `report` and `dashboard`, with its styles, scripts and chart library. */
#pragma once

#include "core/json.h"

/* Fails if hpsctl was built without the chart library. */
bool page_is_available(struct error *error);

/* With the study's data in it; or with NULL, set to fetch that from where it is served. */
void text_add_page(struct text *text, const json_t *data);
