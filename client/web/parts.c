#include "client/web/parts.h"

/* Each ends in a NUL. The bytes are unsigned, as those of #embed are. */
static const unsigned char frame[] = {
#embed "page.html" suffix(, 0)
};

static const unsigned char style[] = {
#embed "style.css" suffix(, 0)
};

/* The chart library is the system's, embedded so that a report needs no network. */
static const unsigned char library[] = {
#ifdef D3_FILE
#embed D3_FILE suffix(, )
#endif
    0};

/* They make one module, in which each may use those above it as it loads. */
static const unsigned char scripts[] = {
#embed "scripts/dom.js" suffix(, )
#embed "scripts/format.js" suffix(, )
#embed "scripts/source.js" suffix(, )
#embed "scripts/model.js" suffix(, )
#embed "scripts/scales.js" suffix(, )
#embed "scripts/palette.js" suffix(, )
#embed "scripts/thinning.js" suffix(, )
#embed "scripts/surface.js" suffix(, )
#embed "scripts/plot.js" suffix(, )
#embed "scripts/summary.js" suffix(, )
#embed "scripts/history.js" suffix(, )
#embed "scripts/curves.js" suffix(, )
#embed "scripts/importance.js" suffix(, )
#embed "scripts/pareto.js" suffix(, )
#embed "scripts/parallel.js" suffix(, )
#embed "scripts/slices.js" suffix(, )
#embed "scripts/timeline.js" suffix(, )
#embed "scripts/table.js" suffix(, )
#embed "scripts/details.js" suffix(, )
#embed "scripts/app.js" suffix(, )
    0};

const struct page_parts page_parts = {(const char *)frame, (const char *)style,
                                      (const char *)library, (const char *)scripts};
