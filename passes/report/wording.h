/* wording.h: phrases that the parts of the report share. */
#ifndef C2CUDA_REPORT_WORDING_H
#define C2CUDA_REPORT_WORDING_H

#include "passes/analysis/analysis.h"
#include "passes/report/json.h"

/* Return E in the user's names, for a call in which the loops run; or null if it depends on the
   data, or nobody would read so much. */
struct expr *brief_form(struct region *r, struct expr *e);
const char *brief_text(struct region *r, struct expr *e);

/* The strings of WORDS as "a, b LAST c", or with the same SEPARATOR throughout. */
const char *series(struct region *r, struct list words, const char *last);
const char *joined(struct region *r, struct list words, const char *separator);

const char *quoted(struct region *r, const char *name);

/* The counter of the loop S, as the user calls it. */
const char *counter_name(const struct stmt *s);

/* Add "file" and "line". */
void json_location(struct json *j, struct location location);

#endif
