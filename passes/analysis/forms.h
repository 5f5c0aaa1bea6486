/* forms.h: the functions of an element's old value whose order of application does not matter. */
#ifndef C2CUDA_FORMS_H
#define C2CUDA_FORMS_H

#include "passes/analysis/updates.h"

/* Fill in FORM, which has its old value, for the new value E.  Return what the update's assignment
   has, or null if E is no such function. */
struct expr *match_form(struct region *r, struct expr *e, struct tally *form);

bool have_one_form(const struct tally *a, const struct tally *b);

/* E without the conversions that make no difference to a value of the integer TYPE. */
struct expr *low_part(struct expr *e, enum type type);

#endif
