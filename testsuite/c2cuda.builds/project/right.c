#include "ramp.h"
#include "work.h"

void right(int n, long *a)
{
    ramp(n, a, 11);
}
