/* old-style.c: c2cuda.h from C89 and C++98, which have no c2cuda_call. */
#include <c2cuda.h>

int main(void)
{
    const int n = 2;
    const float a[] = {1, 2}, b[] = {10, 20};
    float c[2];
    c2cuda_module *module;
    c2cuda_arg args[4];
    c2cuda_status status = c2cuda_load(&module, "add.fatbin", "add.cl");

    args[0] = c2cuda_value(&n, sizeof n);
    args[1] = c2cuda_in(a, sizeof a);
    args[2] = c2cuda_in(b, sizeof b);
    args[3] = c2cuda_out(c, sizeof c);
    if (!status)
        status = c2cuda_call_array(module, "add", c2cuda_shape_1d(2, 32), args, 4);
    c2cuda_release(module);
    return status || c[0] != 11 || c[1] != 22;
}
