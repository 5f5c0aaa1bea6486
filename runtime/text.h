/* SPDX-License-Identifier: MIT-0 */
/* text.h: any bytes as JSON text or as a hash.  The passes and the tools use it too. */
#ifndef C2CUDA_RUNTIME_TEXT_H
#define C2CUDA_RUNTIME_TEXT_H

#include <stdint.h>
#include <stdio.h>

/* Return the length of the well-formed UTF-8 sequence of several bytes at TEXT, or 0. */
static inline int utf8_sequence_length(const unsigned char *text)
{
    static const unsigned least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    int length = 2 + (*text >= 0xe0) + (*text >= 0xf0);
    unsigned code = *text & (0x7fU >> length);

    if (*text < 0xc0 || *text >= 0xf8)
        return 0;
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    const int is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least_code[length] || code > 0x10ffff || is_surrogate ? 0 : length;
}

/* A byte that is not UTF-8 is taken for Latin-1. */
static inline void print_json_string(FILE *out, const char *string)
{
    fputc('"', out);
    for (const unsigned char *c = (const unsigned char *)string; *c;) {
        const int length = utf8_sequence_length(c);

        if (length)
            fprintf(out, "%.*s", length, (const char *)c);
        else if (*c < ' ' || *c > '~')
            fprintf(out, "\\u%04x", *c);
        else if (*c == '"' || *c == '\\')
            fprintf(out, "\\%c", *c);
        else
            fputc(*c, out);
        c += length ? length : 1;
    }
    fputc('"', out);
}

#define FIRST_HASH UINT64_C(0xcbf29ce484222325)

/* FNV-1a.  HASH is that of the bytes before, or FIRST_HASH. */
static inline uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * UINT64_C(0x100000001b3);
    return hash;
}

#endif
