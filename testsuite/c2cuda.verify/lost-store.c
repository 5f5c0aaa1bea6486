/* As if the lifter had lost a store.  With no other thread, nothing else can have made it. */
#include <stdio.h>

#include "saboteur.h"

static int b[100];

static void lost_store(int n)
{
#pragma kernel_start
    //! error: 'b[17]' is 0 on TARGET, but 1 in the original loops
    for (int i = 0; i < n; i++)
        if (lie(i))
            b[i] = 1;
#pragma kernel_end
}

int main(void)
{
    lost_store(100);
    printf("%d\n", b[16]);
}
