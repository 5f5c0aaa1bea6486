/* Heats one edge of a plate, and prints the mean temperature after a while. */
#include <stdio.h>
#include <stdlib.h>

#include "plate.h"

enum {
    SIDE = 600,
    STEPS = 200,
    HOT = 100
};

int main(void)
{
    static double plate[SIDE * SIDE], spare[SIDE * SIDE];
    for (int j = 0; j < SIDE; j++)
        plate[j] = HOT;
    plate_advance(SIDE, STEPS, plate, spare);

    double sum = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        sum += plate[i];
    printf("%.17g\n", sum / (SIDE * SIDE));
    return sum > HOT * SIDE ? EXIT_SUCCESS : EXIT_FAILURE;
}
