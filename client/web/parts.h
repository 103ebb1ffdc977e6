/* The files that the page is made of, as they were when hpsctl was built. */
#pragma once

extern const struct page_parts {
    const char *frame; /* with a @MARK@ where each of the others goes, and the data */
    const char *style;
    const char *library; /* empty if there was none */
    const char *scripts;
} page_parts;
