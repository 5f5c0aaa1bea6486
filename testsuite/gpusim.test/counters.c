/* Usage: counters FATBIN.  Run each kernel of counters.cu as one warp. */
#include "testsuite/gpusim.test/harness.h"

int main(int argc, char **argv)
{
    static const char *const names[] = {
        "coalesced",     "shifted",
        "reversed",      "strided",
        "broadcast",     "wide",
        "shared_column", "shared_padded",
        "shared_same",   "shared_bytes",
        "shared_double", "shared_double_strided",
        "shared_quad",   "shared_quad_strided",
        "constants",     "locals",
        "atomics",       "arithmetic",
        "divergent",
    };
    static const float zeros[1024];
    int one = 1;

    start(argv[argc - 1]);
    CUdeviceptr out = upload(zeros, sizeof zeros), in = upload(zeros, sizeof zeros);
    for (size_t i = 0; i < COUNT(names); i++)
        launch(names[i], 1, 32, (void *[]){&out, &in, &one});
}
