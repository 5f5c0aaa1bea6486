/* records.h: the text of a tuning file, which doc/tuning.md describes.

   Each line is a kind and some fields.  Those that this version does not know are kept as they are,
   so that versions can share a file.  An arena owns everything. */
#ifndef C2CUDA_RECORDS_H
#define C2CUDA_RECORDS_H

#include <stdbool.h>
#include <stdio.h>

#include "passes/ir/arena.h"

struct field {
    const char *name, *value;
};

struct record {
    const char *kind;
    struct list fields;
};

struct record *record_new(struct arena *arena, const char *kind);
void record_add(struct arena *arena, struct record *record, const char *name, const char *value);
bool record_is(const struct record *record, const char *kind);
/* The value of a field, which is empty if there is none. */
const char *record_text(const struct record *record, const char *name);
bool record_says(const struct record *record, const char *name, const char *value);
/* The last of RECORDS of that KIND whose field NAME has that VALUE, or null. */
struct record *record_find(struct list records, const char *kind, const char *name,
                           const char *value);
/* The last winner in RECORDS for the REGION with that key on TARGET, or null. */
struct record *find_winner(struct list records, const char *region, const char *target);

/* An item of a field such as "loops:3,depth:2", or of "0.5,0.6", where names are empty. */
struct number {
    const char *name;
    double value;
};

void numbers_add(struct arena *arena, struct list *numbers, const char *name, double value);
/* Add the items of TEXT to NUMBERS.  Return false if one is malformed. */
bool numbers_parse(struct arena *arena, const char *text, struct list *numbers);
const char *numbers_text(struct arena *arena, struct list numbers);
struct list record_numbers(struct arena *arena, const struct record *record, const char *name);

/* Add the records of the file at PATH to RECORDS.  Return null, or a message that says what is
   wrong and where. */
const char *records_read(struct arena *arena, const char *path, struct list *records);
/* Write a whole file, and close OUT.  Return false, with errno set, if that fails. */
bool records_write(FILE *out, struct list records);

#endif
