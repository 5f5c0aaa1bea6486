/* Stores under conditions need no mask if every element is stored to one way or another. */
/* { dg-targets cuda } { dg-parallel } */
/* { dg-profile "bytes_to_device == 4 * 900 && bytes_from_device == 4 * 900" in=arms } */
/* { dg-profile "bytes_to_device == 4 * 900 && bytes_from_device == 4 * 900" in=first_cleared } */
/* { dg-profile "bytes_to_device == 4 * 900 && bytes_from_device == 4 * 900" in=mirrored } */
/* { dg-profile "bytes_from_device > 4 * 900" in=one_arm_less } */
/* { dg-profile "bytes_from_device > 4 * 900" in=arm_leaves } */
/* { dg-profile "bytes_from_device > 4 * 900" in=other_element } */
/* { dg-profile "bytes_from_device > 4 * 900" in=cleared_in_part } */
#include <stdio.h>

enum { SIDE = 30, LENGTH = SIDE * SIDE };

static int in[LENGTH], out[2 * LENGTH];

static int steps_from(int value)
{
    int steps = 0;

    for (; value > 1; steps++)
        value = value % 2 ? value - 1 : value / 2;
    return steps;
}

static void arms(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        if (in[i] > 50)
            out[i] = steps_from(in[i]);
        else if (in[i] > 20)
            out[i] = 1000 / in[i];
        else
            out[i] = -1;
    }
#pragma kernel_end
}

static void first_cleared(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        out[i] = 0;
        for (int k = in[i]; k > 0; k /= 3)
            out[i] += k;
    }
#pragma kernel_end
}

static void mirrored(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            out[i * n + j] = out[j * n + i] = in[i * n + j] + in[j * n + i];
#pragma kernel_end
}

static void one_arm_less(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        if (in[i] > 50)
            out[i] = steps_from(in[i]);
        else if (in[i] > 20)
            out[i] = 1000 / in[i];
    }
#pragma kernel_end
}

static void arm_leaves(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        if (in[i] > 50) {
            if (steps_from(in[i]) == 8)
                continue;
            out[i] = 1;
        } else {
            out[i] = 1000 / (in[i] + 1);
        }
    }
#pragma kernel_end
}

static void other_element(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        if (in[i] > 50)
            out[2 * i] = steps_from(in[i]);
        else
            out[2 * i + 1] = 1000 / (in[i] + 1);
    }
#pragma kernel_end
}

static void cleared_in_part(int n)
{
#pragma kernel_start
    for (int i = 1; i < n; i++)
        out[i] = 0;
    for (int i = 0; i < n; i++)
        if (in[i] > 50)
            out[i] = steps_from(in[i]);
#pragma kernel_end
}

int main(void)
{
    void (*const functions[])(int) = {arms,       first_cleared, mirrored,       one_arm_less,
                                      arm_leaves, other_element, cleared_in_part};

    for (int f = 0; f < 7; f++) {
        unsigned digest = 0;

        for (int i = 0; i < LENGTH; i++) {
            in[i] = i * 37 % 101;
            out[i] = out[LENGTH + i] = 7 + i;
        }
        functions[f](functions[f] == mirrored ? SIDE : LENGTH);
        for (int i = 0; i < 2 * LENGTH; i++)
            digest = digest * 31 + (unsigned)out[i];
        printf("%x\n", digest);
    }
}
