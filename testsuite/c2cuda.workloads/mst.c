/* Builds a dense graph's minimum spanning tree by always adding the lightest joining edge. */
#include "workload.h"

#include <limits.h>

struct edge {
    int from, to, weight;
};

long spanning_tree(int n, const int *weight, int *component, struct edge *tree)
{
    long total = 0;

#pragma kernel_start
    for (int v = 0; v < n; v++)
        component[v] = v;

    for (int e = 0; e < n - 1; e++) {
        int lightest = INT_MAX, from = -1, to = -1;
        for (int i = 0; i < n; i++) { /* { dg-optimized "loop over 'i' runs in parallel as a reduction" } */
            for (int j = i + 1; j < n; j++) {
                if (component[i] != component[j] && weight[i * n + j] < lightest) {
                    lightest = weight[i * n + j];
                    from = i;
                    to = j;
                }
            }
        }

        tree[e].from = from;
        tree[e].to = to;
        tree[e].weight = lightest;
        total += lightest;

        int kept = component[from], absorbed = component[to];
        for (int v = 0; v < n; v++)
            if (component[v] == absorbed)
                component[v] = kept;
    }
#pragma kernel_end

    return total;
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    int n = pick(820, 37);

    int *weight = allocate(n * n, sizeof *weight);
    int *component = allocate(n, sizeof *component);
    struct edge *tree = allocate(n - 1, sizeof *tree);
    /* The narrow range makes many weights equal, so the order of ties matters. */
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < n; j++)
            weight[i * n + j] = weight[j * n + i] = random_int(1, 4 * n);

    double start = now();
    long total = spanning_tree(n, weight, component, tree);
    print_time(now() - start);

    print_hash("tree", tree, (n - 1) * sizeof *tree);
    print_hash("total", &total, sizeof total);
    free(weight);
    free(component);
    free(tree);
    return 0;
}

/* { dg-args "small" } { dg-parallel } */
