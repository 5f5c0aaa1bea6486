/* The two pragmas must stand in one block. */
/* { dg-targets cpu } */
void release(int *);

void sibling_blocks(int *a)
{
    {
#pragma kernel_start
        a[0] = 1;
    }
    {
        a[1] = 1;
#pragma kernel_end /* { dg-error "not in the same block" } */
    }
}

void end_outside(int *a)
{
    {
#pragma kernel_start
        a[0] = 1;
    }
#pragma kernel_end /* { dg-error "not in the same block" } */
}

void unbraced_body(int *a)
{
    if (a)
#pragma kernel_start
        a[0] = 1;
#pragma kernel_end /* { dg-error "not in the same block" } */
}

void cleanup_is_no_block(void)
{
#pragma kernel_start
    int held __attribute__((cleanup(release))) = 0;
#pragma kernel_end
}

void nested_function(void)
{
#pragma kernel_start
    void inner(void)
    {
#pragma kernel_end /* { dg-error "without a '#pragma kernel_start'" } */
    }
#pragma kernel_end
}
