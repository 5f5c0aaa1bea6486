/* Data that may be misaligned moves in smaller units, and wide bit-fields compute in their width. */
/* { dg-levels -O0 -O2 } { dg-parallel } */
#include <stdint.h>
#include <string.h>

#include "../c2cuda.cases/check.h"

enum { N = 300 };
struct __attribute__((packed)) record { char tag; int value; double weight; short pair[2]; };
#pragma pack(push, 2)
struct header { short kind; long length; float scale; };
#pragma pack(pop)
static struct record records[N], copies[N];
static struct header headers[N];
static struct { unsigned long low : 3, high : 40; long offset : 37; } fields[N];
static unsigned char wire[9 * N];
static uint32_t words[N];

static uint32_t read32(const void *p) { uint32_t x; memcpy(&x, p, sizeof x); return x; }
static void write64(void *p, uint64_t x) { memcpy(p, &x, sizeof x); }

int main(void)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) { /* { dg-optimized "runs in parallel" } */
        records[i].value = -i;
        records[i].weight += i * 0.3;
        records[i].pair[1] = i;
        copies[i] = records[i];
        headers[i] = (struct header){i, copies[i].value * 100000007l, copies[i].weight};
    }
    for (int i = 0; i < N; i++) { /* { dg-optimized "runs in parallel" } */
        write64(wire + 9 * i + 1, i * 0x123456789abul);
        words[i] = read32(wire + 9 * i + 2);
    }
    for (int i = 0; i < N; i++) { /* { dg-optimized "runs in parallel" } */
        fields[i].high = i * 0x987654321ul;
        fields[i].high = (fields[i].high << 3 >> i % 9) / 7;
        fields[i].offset = i * -1e8;
        fields[i].offset = (fields[i].offset >> 2) % 1000003;
    }
#pragma kernel_end
    SHOW(copies, N);
    SHOW(headers, N);
    SHOW(fields, N);
    SHOW(wire, 9 * N);
    SHOW(words, N);
}
