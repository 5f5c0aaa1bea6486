#include "ramp.h"
#include "work.h"

void left(int n, long *a)
{
    ramp(n, a, 7);
}
