#include "passes/report/json.h"

#include "runtime/text.h"

static void start_value(struct json *j, const char *key)
{
    if (j->has_items)
        fputs(j->flat_from ? ", " : ",", j->out);
    if (!j->flat_from)
        fprintf(j->out, "\n%*s", j->depth, "");
    if (key)
        fprintf(j->out, "\"%s\": ", key);
    j->has_items = true;
}

void json_open(struct json *j, const char *key, char bracket)
{
    start_value(j, key);
    fputc(bracket, j->out);
    j->depth++;
    j->has_items = false;
}

void json_open_flat(struct json *j, const char *key, char bracket)
{
    json_open(j, key, bracket);
    if (!j->flat_from)
        j->flat_from = j->depth;
}

void json_close(struct json *j, char bracket)
{
    fputc(bracket, j->out);
    if (j->flat_from == j->depth--)
        j->flat_from = 0;
    j->has_items = true;
}

void json_string(struct json *j, const char *key, const char *text)
{
    start_value(j, key);
    if (text)
        print_json_string(j->out, text);
    else
        fputs("null", j->out);
}

void json_integer(struct json *j, const char *key, long value)
{
    start_value(j, key);
    fprintf(j->out, "%ld", value);
}

void json_truth(struct json *j, const char *key, bool value)
{
    start_value(j, key);
    fputs(value ? "true" : "false", j->out);
}
