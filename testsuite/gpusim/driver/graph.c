/* graph.c: graphs of work, and their executable copies. */
#include "testsuite/gpusim/driver/stream.h"

#include <stdio.h>
#include <stdlib.h>

enum update_result {
    UPDATE_SUCCESS,
    UPDATE_TOPOLOGY_CHANGED = 2,
    UPDATE_NODE_TYPE_CHANGED = 3
};

struct node {
    struct work work;
    VECTOR(size_t) dependencies; /* Positions of earlier nodes. */
};

/* The handle of a node is the number of its graph, then its position. */
struct graph {
    uint32_t number; /* An executable one has that of its SOURCE. */
    const struct graph *source;
    VECTOR(struct node) nodes;
    struct clock last_launch;
};

static CUgraphNode node_handle(const struct graph *graph, size_t position)
{
    return (CUgraphNode)(((uintptr_t)graph->number << 32) + position);
}

/* Return the position of NODE, which is out of range if it is not one of GRAPH. */
static size_t node_position(const struct graph *graph, CUgraphNode node)
{
    return (uintptr_t)node - (uintptr_t)node_handle(graph, 0);
}

static void node_free(struct node *node)
{
    free(node->work.launch.parameters);
    free(node->dependencies.items);
}

static void clear_nodes(struct graph *graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++)
        node_free(&graph->nodes.items[i]);
    graph->nodes.count = 0;
}

void graph_free(struct graph *graph)
{
    clear_nodes(graph);
    free(graph->nodes.items);
    free(graph);
}

CUresult graph_create(CUgraph *graph, unsigned flags)
{
    static uint32_t created;

    if (!graph || flags)
        return CUDA_ERROR_INVALID_VALUE;
    *graph = allocate(1, sizeof **graph);
    (*graph)->number = ++created;
    handle_add(HANDLE_GRAPH, *graph);
    return CUDA_SUCCESS;
}

CUresult graph_destroy(CUgraph graph)
{
    return handle_destroy(HANDLE_GRAPH, graph) ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult executable_destroy(CUgraphExec executable)
{
    return handle_destroy(HANDLE_EXECUTABLE, executable) ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

void graph_append(struct graph *graph, struct work work)
{
    struct node node = {.work = work};

    if (graph->nodes.count > 0)
        PUSH(node.dependencies) = graph->nodes.count - 1;
    PUSH(graph->nodes) = node;
}

static CUresult work_of(struct work *work, const CUDA_KERNEL_NODE_PARAMS *launch)
{
    if (!launch)
        return CUDA_ERROR_INVALID_VALUE;
    return kernel_work_new(work, launch->function, &launch->geometry, launch->arguments,
                           launch->extra);
}

CUresult graph_add_kernel(CUgraphNode *added, CUgraph graph, const CUgraphNode *dependencies,
                          size_t count, const CUDA_KERNEL_NODE_PARAMS *launch)
{
    struct node node = {0};

    if (!added || !handle_is_live(HANDLE_GRAPH, graph) || (count && !dependencies))
        return CUDA_ERROR_INVALID_VALUE;
    for (size_t i = 0; i < count; i++)
        if (node_position(graph, dependencies[i]) >= graph->nodes.count)
            return CUDA_ERROR_INVALID_VALUE;
    CUresult result = work_of(&node.work, launch);
    if (result)
        return result;
    for (size_t i = 0; i < count; i++)
        PUSH(node.dependencies) = node_position(graph, dependencies[i]);
    *added = node_handle(graph, graph->nodes.count);
    PUSH(graph->nodes) = node;
    return CUDA_SUCCESS;
}

static struct node node_copy(const struct node *node)
{
    const struct kernel_work *launch = &node->work.launch;
    struct node copy = {.work = node->work};

    if (node->work.kind == WORK_KERNEL) {
        if (!handle_is_live(HANDLE_FUNCTION, launch->kernel))
            fault("a graph holds a kernel whose module was unloaded");
        copy.work.launch.parameters = allocate(launch->kernel->parameter_size, 1);
        memcpy(copy.work.launch.parameters, launch->parameters, launch->kernel->parameter_size);
    }
    for (size_t i = 0; i < node->dependencies.count; i++)
        PUSH(copy.dependencies) = node->dependencies.items[i];
    return copy;
}

static void copy_nodes(struct graph *executable, const struct graph *graph)
{
    clear_nodes(executable);
    for (size_t i = 0; i < graph->nodes.count; i++)
        PUSH(executable->nodes) = node_copy(&graph->nodes.items[i]);
}

CUresult graph_instantiate(CUgraphExec *executable, CUgraph graph, unsigned long long flags)
{
    if (!executable || !handle_is_live(HANDLE_GRAPH, graph) || flags)
        return CUDA_ERROR_INVALID_VALUE;
    *executable = allocate(1, sizeof **executable);
    (*executable)->number = graph->number;
    (*executable)->source = graph;
    copy_nodes(*executable, graph);
    handle_add(HANDLE_EXECUTABLE, *executable);
    log_line("graph-instantiate nodes %zu", graph->nodes.count);
    return CUDA_SUCCESS;
}

static enum update_result compare_nodes(const struct node *old, const struct node *new)
{
    if (old->dependencies.count != new->dependencies.count)
        return UPDATE_TOPOLOGY_CHANGED;
    for (size_t i = 0; i < old->dependencies.count; i++)
        if (old->dependencies.items[i] != new->dependencies.items[i])
            return UPDATE_TOPOLOGY_CHANGED;
    return old->work.kind == new->work.kind ? UPDATE_SUCCESS : UPDATE_NODE_TYPE_CHANGED;
}

static CUgraphExecUpdateResultInfo compare_graphs(const struct graph *old, const struct graph *new)
{
    if (old->nodes.count != new->nodes.count)
        return (CUgraphExecUpdateResultInfo){.result = UPDATE_TOPOLOGY_CHANGED};
    for (size_t i = 0; i < old->nodes.count; i++) {
        enum update_result result = compare_nodes(&old->nodes.items[i], &new->nodes.items[i]);
        if (result != UPDATE_SUCCESS)
            return (CUgraphExecUpdateResultInfo){.result = result, .node = node_handle(new, i)};
    }
    return (CUgraphExecUpdateResultInfo){.result = UPDATE_SUCCESS};
}

CUresult executable_update(CUgraphExec executable, CUgraph graph, CUgraphExecUpdateResultInfo *info)
{
    if (!handle_is_live(HANDLE_EXECUTABLE, executable) || !handle_is_live(HANDLE_GRAPH, graph) ||
        !info)
        return CUDA_ERROR_INVALID_VALUE;
    *info = compare_graphs(executable, graph);
    if (info->result != UPDATE_SUCCESS)
        return CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
    copy_nodes(executable, graph);
    log_line("graph-update nodes %zu", graph->nodes.count);
    return CUDA_SUCCESS;
}

/* NODE belongs to the source, and dies with it. */
CUresult executable_set_kernel(CUgraphExec executable, CUgraphNode node,
                               const CUDA_KERNEL_NODE_PARAMS *launch)
{
    struct work work;

    if (!handle_is_live(HANDLE_EXECUTABLE, executable) ||
        !handle_is_live(HANDLE_GRAPH, executable->source) ||
        executable->source->number != executable->number ||
        node_position(executable, node) >= executable->nodes.count)
        return CUDA_ERROR_INVALID_VALUE;
    struct work *old = &executable->nodes.items[node_position(executable, node)].work;
    CUresult result = old->kind == WORK_KERNEL ? work_of(&work, launch) : CUDA_ERROR_INVALID_VALUE;
    if (result)
        return result;
    free(old->launch.parameters);
    *old = work;
    return CUDA_SUCCESS;
}

/* Run the nodes of GRAPH after what is in CLOCK, and add them to it. */
static void run_nodes(const struct graph *graph, struct clock *clock, const char *suffix)
{
    struct clock *after = allocate(graph->nodes.count, sizeof *after);

    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct node *node = &graph->nodes.items[i];
        after[i] = *clock;
        for (size_t d = 0; d < node->dependencies.count; d++)
            clock_join(&after[i], &after[node->dependencies.items[d]]);
        run_counters.graph_kernels += node->work.kind == WORK_KERNEL;
        work_run(&node->work, &after[i], suffix);
    }
    for (size_t i = 0; i < graph->nodes.count; i++)
        clock_join(clock, &after[i]);
    free(after);
}

CUresult executable_launch(CUgraphExec executable, CUstream handle)
{
    struct stream *stream = stream_find(handle);
    char suffix[sizeof stream->suffix + sizeof " in graph"];

    if (!handle_is_live(HANDLE_EXECUTABLE, executable))
        return CUDA_ERROR_INVALID_VALUE;
    if (!stream)
        return CUDA_ERROR_INVALID_HANDLE;
    struct clock *clock = stream_enter(stream);
    log_line("graph-launch nodes %zu%s", executable->nodes.count, stream->suffix);
    run_counters.graph_launches++;
    snprintf(suffix, sizeof suffix, "%s in graph", stream->suffix);
    clock_join(clock, &executable->last_launch);
    run_nodes(executable, clock, suffix);
    executable->last_launch = *clock;
    stream_leave(stream);
    return CUDA_SUCCESS;
}
