/* Finds each block's motion between two 8-bit frames by least sum of absolute differences. */
#include "workload.h"

#define BLOCK 16

struct motion {
    int dx, dy, cost;
};

void motion_search(const uint8_t *frame, const uint8_t *previous, int width, int height,
                   int range, struct motion *motion)
{
    int across = width / BLOCK, down = height / BLOCK;

#pragma kernel_start
    //omp parallel for
    for (int by = 0; by < down; by++) { /* { dg-optimized "loop over 'by' runs in parallel" } */
        for (int bx = 0; bx < across; bx++) {
            int top = by * BLOCK, left = bx * BLOCK;
            struct motion best = {0, 0, 256 * BLOCK * BLOCK};
            for (int dy = -range; dy <= range; dy++) {
                for (int dx = -range; dx <= range; dx++) {
                    if (top + dy < 0 || top + dy + BLOCK > height || left + dx < 0 ||
                        left + dx + BLOCK > width)
                        continue;
                    int cost = 0;
                    for (int y = 0; y < BLOCK; y++)
                        for (int x = 0; x < BLOCK; x++)
                            cost += abs(frame[(top + y) * width + left + x] -
                                        previous[(top + dy + y) * width + left + dx + x]);
                    if (cost < best.cost) {
                        best.dx = dx;
                        best.dy = dy;
                        best.cost = cost;
                    }
                }
            }
            motion[by * across + bx] = best;
        }
    }
#pragma kernel_end
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    int width = pick(1920, 85);
    int height = pick(1080, 51);
    int range = pick(32, 2);
    int blocks = (width / BLOCK) * (height / BLOCK);

    uint8_t *frame = allocate(width * height, 1);
    uint8_t *previous = allocate(width * height, 1);
    struct motion *motion = allocate(blocks, sizeof *motion);
    for (int i = 0; i < width * height; i++)
        previous[i] = random_int(10, 245);
    /* The new frame is the old one, shifted differently in each area, plus noise. */
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            int from_x = (x + y / 24 % (2 * range + 1) - range + width) % width;
            int from_y = (y + x / 40 % (2 * range + 1) - range + height) % height;
            frame[y * width + x] = previous[from_y * width + from_x] + random_int(-9, 9);
        }
    }

    double start = now();
    motion_search(frame, previous, width, height, range, motion);
    print_time(now() - start);

    print_hash("motion", motion, blocks * sizeof *motion);
    free(frame);
    free(previous);
    free(motion);
    return 0;
}

/* { dg-args "small" } { dg-parallel } */
