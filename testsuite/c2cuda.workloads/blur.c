/* Box-blurs an 8-bit RGB image, repeating the edge pixels beyond the borders. */
#include "workload.h"

struct image {
    int width, height;
    unsigned char *rgb;
};

static int clamp(int value, int low, int high)
{
    return value < low ? low : value > high ? high : value;
}

void blur(const struct image *in, struct image *out, int radius)
{
    int area = (2 * radius + 1) * (2 * radius + 1);

#pragma kernel_start
    //omp parallel for
    for (int y = 0; y < in->height; y++) { /* { dg-optimized "loop over 'y' runs in parallel" } */
        for (int x = 0; x < in->width; x++) {
            int red = 0, green = 0, blue = 0;
            for (int dy = -radius; dy <= radius; dy++) {
                for (int dx = -radius; dx <= radius; dx++) {
                    int row = clamp(y + dy, 0, in->height - 1);
                    int column = clamp(x + dx, 0, in->width - 1);
                    const unsigned char *pixel = &in->rgb[3 * (row * in->width + column)];
                    red += pixel[0];
                    green += pixel[1];
                    blue += pixel[2];
                }
            }
            int at = 3 * (y * out->width + x);
            out->rgb[at] = (red + area / 2) / area;
            out->rgb[at + 1] = (green + area / 2) / area;
            out->rgb[at + 2] = (blue + area / 2) / area;
        }
    }
#pragma kernel_end
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    int width = pick(2200, 43);
    int height = pick(1500, 29);
    int radius = pick(3, 2);
    size_t bytes = (size_t)3 * width * height;

    struct image in = {width, height, allocate(bytes, 1)};
    struct image out = {width, height, allocate(bytes, 1)};
    for (size_t i = 0; i < bytes; i++)
        in.rgb[i] = random_int(1, 255);

    double start = now();
    blur(&in, &out, radius);
    print_time(now() - start);

    print_hash("image", out.rgb, bytes);
    free(in.rgb);
    free(out.rgb);
    return 0;
}

/* { dg-args "small" } { dg-parallel } */
