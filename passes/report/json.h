/* json.h: writing JSON, with a line for each member or item. */
#ifndef C2CUDA_REPORT_JSON_H
#define C2CUDA_REPORT_JSON_H

#include <stdbool.h>
#include <stdio.h>

struct json {
    FILE *out;
    int depth;
    int flat_from; /* The depth from which all stays on one line, or 0. */
    bool has_items;
};

/* KEY is null in an array.  BRACKET is the character that opens or closes the value. */
void json_open(struct json *j, const char *key, char bracket);
/* Likewise, for a value that stays on one line. */
void json_open_flat(struct json *j, const char *key, char bracket);
void json_close(struct json *j, char bracket);

/* A null TEXT is JSON's null. */
void json_string(struct json *j, const char *key, const char *text);
void json_integer(struct json *j, const char *key, long value);
void json_truth(struct json *j, const char *key, bool value);

#endif
