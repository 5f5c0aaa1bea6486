/* Usage: streams NAME right|wrong FATBIN.  Run the sequence NAME, with or without the step that
   makes it right.  Each starts with DATA and PINNED full of zeros. */
#include "testsuite/gpusim.test/harness.h"

enum {
    LENGTH = 64,
    SIZE = LENGTH * sizeof(int),
    POISON = (int)0xa5a5a5a5
};

static bool right;
static CUstream first, second, third;
static CUevent event;
static CUdeviceptr data, other;
static int *pinned;

static void increment_some(CUdeviceptr at, unsigned count, int stride, CUstream stream)
{
    MUST(cuLaunchKernel(kernel("increment"), 1, 1, 1, count, 1, 1, 0, stream,
                        (void *[]){&at, &stride}, NULL));
}

static void increment(CUstream stream)
{
    increment_some(data, LENGTH, 1, stream);
}

static void gather(CUdeviceptr to, CUdeviceptr from, unsigned count, CUstream stream)
{
    MUST(cuLaunchKernel(kernel("gather"), 1, 1, 1, count, 1, 1, 0, stream, (void *[]){&to, &from},
                        NULL));
}

static void follow(CUstream late, CUstream early)
{
    MUST(cuEventRecord(event, early));
    MUST(cuStreamWaitEvent(late, event, 0));
}

static void expect_data(int value)
{
    int found[LENGTH];

    MUST(cuCtxSynchronize());
    MUST(cuMemcpyDtoH(found, data, SIZE));
    CHECK(found[LENGTH - 1] == value);
}

static void upload_then_launch(void)
{
    pinned[LENGTH - 1] = 5;
    MUST(cuMemcpyHtoDAsync(data, pinned, SIZE, first));
    if (right)
        follow(second, first);
    increment(second);
    expect_data(6);
}

/* The order passes through a third stream. */
static void launch_then_download(void)
{
    increment(first);
    follow(third, first);
    if (right)
        follow(second, third);
    MUST(cuMemcpyDtoHAsync(pinned, data, SIZE, second));
    CHECK(!cuStreamSynchronize(second) && pinned[0] == 1);
}

static void reuse_after_two_readers(void)
{
    gather(other, data, 8, first);
    gather(other + 32, data, 8, second);
    follow(third, second);
    if (right)
        MUST(cuStreamSynchronize(first));
    MUST(cuMemsetD32Async(data, 7, LENGTH, third));
    expect_data(7);
}

static void event_recorded_early(void)
{
    MUST(cuEventRecord(event, first));
    increment(first);
    if (right)
        MUST(cuEventRecord(event, first));
    MUST(cuStreamWaitEvent(second, event, 0));
    increment(second);
    expect_data(2);
}

static void interleaved(void)
{
    increment_some(data, LENGTH / 2, 2, first);
    increment_some(data + (right ? 4 : 8), LENGTH / 2 - !right, 2, second);
    expect_data(1);
}

/* An upload from pageable memory may not have ended when it returns. */
static void legacy_stream(void)
{
    static const int zeros[LENGTH];
    CUstream stream;

    MUST(cuStreamCreate(&stream, right ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING));
    MUST(cuMemcpyHtoD(data, zeros, SIZE));
    increment(stream);
    MUST(cuStreamDestroy(stream));
    increment(NULL);
    expect_data(2);
}

static void constant_table(void)
{
    CUdeviceptr table;

    MUST(cuModuleGetGlobal(&table, NULL, module, "table"));
    gather(other, data, LENGTH, first);
    MUST(cuMemcpyHtoDAsync(table, &(int){3}, sizeof(int), right ? first : second));
    gather(data, other, LENGTH, first);
    expect_data(3);
}

static void source_changed(void)
{
    MUST(cuMemcpyHtoDAsync(data, pinned, SIZE, first));
    MUST(cuEventRecord(event, first));
    if (right)
        MUST(cuEventSynchronize(event));
    pinned[LENGTH - 1] = 1;
    expect_data(0);
}

/* The host waits for the first of two copies from the same bytes. */
static void source_changed_between_copies(void)
{
    MUST(cuMemcpyHtoDAsync(other, pinned, SIZE, first));
    MUST(cuMemcpyHtoDAsync(data, pinned, right ? SIZE / 2 : SIZE, second));
    MUST(cuStreamSynchronize(first));
    pinned[LENGTH - 1] = 1;
    expect_data(0);
}

static void mapped_input_changed(void)
{
    CUdeviceptr mapped;

    MUST(cuMemHostGetDevicePointer(&mapped, pinned, 0));
    pinned[7] = 4;
    gather(data + SIZE - 32, mapped, 8, first);
    pinned[right ? 8 : 7] = 1;
    expect_data(4);
}

/* The device reads what it wrote there, although the host cannot yet. */
static void destination_changed(void)
{
    increment(first);
    MUST(cuMemcpyDtoHAsync(pinned, data, SIZE, first));
    increment(first);
    MUST(cuMemcpyHtoDAsync(data, pinned, SIZE, first));
    if (!right)
        pinned[0] = 1;
    expect_data(1);
}

static void freed_in_use(void)
{
    increment(first);
    MUST(cuMemFree(other));
    MUST(cuStreamSynchronize(right ? first : second));
    WORKS(cuMemFree(data));
}

static void unregistered_in_use(void)
{
    static int registered[LENGTH];

    MUST(cuMemHostRegister(registered, SIZE, 0));
    MUST(cuMemcpyHtoDAsync(data, registered, SIZE, first));
    MUST(cuStreamSynchronize(right ? first : NULL));
    WORKS(cuMemHostUnregister(registered));
}

static void read_only_memory(void)
{
    static int registered[LENGTH];

    MUST(cuMemHostRegister(registered, SIZE, right ? 0 : CU_MEMHOSTREGISTER_READ_ONLY));
    increment(NULL);
    CHECK(!cuMemcpyDtoH(registered, data, SIZE) && registered[0] == 1);
}

static void early_reads(void)
{
    increment(first);
    MUST(cuMemcpyDtoHAsync(pinned, data, SIZE / 2, first));
    MUST(cuEventRecord(event, first));
    MUST(cuMemcpyDtoHAsync(pinned + LENGTH / 2, data, SIZE / 2, first));
    CHECK(pinned[0] == POISON);
    MUST(cuEventSynchronize(event));
    CHECK(pinned[0] == 1 && pinned[LENGTH / 2] == POISON);
    MUST(cuCtxSynchronize());
    CHECK(pinned[LENGTH / 2] == 1);
}

static void queries(void)
{
    WORKS(cuStreamQuery(first));
    increment(first);
    MUST(cuMemcpyDtoHAsync(pinned, data, SIZE, first));
    MUST(cuEventRecord(event, first));
    GIVES(NOT_READY, cuStreamQuery(first));
    GIVES(NOT_READY, cuEventQuery(event));
    CHECK(!cuEventQuery(event) && pinned[0] == 1);
}

/* The result lasts until the next call. */
static const CUDA_KERNEL_NODE_PARAMS *increment_of(CUdeviceptr at)
{
    static CUdeviceptr address;
    static int stride = 1;
    static void *arguments[] = {&address, &stride};
    static CUDA_KERNEL_NODE_PARAMS launch = {NULL,   1, 1, 1,
                                             LENGTH, 1, 1, .kernelParams = arguments};

    address = at;
    launch.func = kernel("increment");
    return &launch;
}

/* Return a graph that increments AT twice, and set NODES to its two. */
static CUgraph twice(CUdeviceptr at, bool with_edge, CUgraphNode nodes[2])
{
    CUgraph graph;

    MUST(cuGraphCreate(&graph, 0));
    MUST(cuGraphAddKernelNode(&nodes[0], graph, NULL, 0, increment_of(at)));
    MUST(cuGraphAddKernelNode(&nodes[1], graph, nodes, with_edge, increment_of(at)));
    return graph;
}

static CUgraphExec instantiate(CUgraph graph)
{
    CUgraphExec executable;

    MUST(cuGraphInstantiate(&executable, graph, 0));
    return executable;
}

/* Launches of one graph are ordered, whatever their streams. */
static void graph_edge(void)
{
    CUgraphExec executable = instantiate(twice(data, right, (CUgraphNode[2]){0}));

    MUST(cuGraphLaunch(executable, first));
    MUST(cuGraphLaunch(executable, second));
    expect_data(4);
}

static void graph_then_stream(void)
{
    MUST(cuGraphLaunch(instantiate(twice(data, true, (CUgraphNode[2]){0})), first));
    increment(right ? first : second);
    expect_data(3);
}

static void updates(void)
{
    CUgraphExecUpdateResultInfo info;
    CUgraphNode nodes[2], others[2];
    CUgraph graph = twice(other, true, nodes);
    CUgraphExec executable = instantiate(graph);

    GIVES(GRAPH_EXEC_UPDATE_FAILURE,
          cuGraphExecUpdate(executable, twice(data, false, others), &info));
    CHECK(info.result == CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED &&
          info.errorNode == others[1]);
    WORKS(cuGraphExecUpdate(executable, twice(data, true, others), &info));
    MUST(cuGraphLaunch(executable, first));
    GIVES(INVALID_VALUE, cuGraphExecKernelNodeSetParams(executable, others[0], increment_of(data)));
    MUST(cuMemsetD32Async(other, 0, LENGTH, first));
    WORKS(cuGraphExecKernelNodeSetParams(executable, nodes[1], increment_of(other)));
    WORKS(cuGraphDestroy(graph));
    GIVES(INVALID_VALUE, cuGraphExecKernelNodeSetParams(executable, nodes[0], increment_of(data)));
    MUST(cuGraphLaunch(executable, first));
    WORKS(cuGraphExecDestroy(executable));
    GIVES(INVALID_VALUE, cuGraphLaunch(executable, first));
    expect_data(3);
}

static void capture(void)
{
    CUgraph graph;

    GIVES(STREAM_CAPTURE_UNSUPPORTED, cuStreamBeginCapture(NULL, CU_STREAM_CAPTURE_MODE_GLOBAL));
    GIVES(ILLEGAL_STATE, cuStreamEndCapture(first, &graph));
    MUST(cuStreamBeginCapture(first, CU_STREAM_CAPTURE_MODE_GLOBAL));
    MUST(cuMemsetD32Async(data, 0, 1, first));
    increment(first);
    MUST(cuStreamEndCapture(first, &graph));
    CUgraphExec executable = instantiate(graph);
    MUST(cuGraphLaunch(executable, second));
    MUST(cuGraphLaunch(executable, second));
    expect_data(2);
}

static void allocation_in_capture(void)
{
    MUST(cuStreamBeginCapture(first, right ? CU_STREAM_CAPTURE_MODE_RELAXED
                                           : CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
    WORKS(cuMemAlloc(&other, SIZE));
}

static void set_up(const char *fatbin)
{
    start(fatbin);
    MUST(cuStreamCreate(&first, CU_STREAM_NON_BLOCKING));
    MUST(cuStreamCreate(&second, CU_STREAM_NON_BLOCKING));
    MUST(cuStreamCreate(&third, CU_STREAM_NON_BLOCKING));
    MUST(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
    MUST(cuMemHostAlloc((void **)&pinned, SIZE, CU_MEMHOSTALLOC_DEVICEMAP));
    memset(pinned, 0, SIZE);
    MUST(cuMemAlloc(&data, SIZE));
    MUST(cuMemAlloc(&other, SIZE));
    MUST(cuMemsetD32(data, 0, LENGTH));
    MUST(cuCtxSynchronize());
}

int main(int argc, char **argv)
{
#define SEQUENCE(name)                                                                             \
    {                                                                                              \
#name, name                                                                                \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } sequences[] = {
        SEQUENCE(upload_then_launch),
        SEQUENCE(launch_then_download),
        SEQUENCE(reuse_after_two_readers),
        SEQUENCE(event_recorded_early),
        SEQUENCE(interleaved),
        SEQUENCE(legacy_stream),
        SEQUENCE(constant_table),
        SEQUENCE(source_changed),
        SEQUENCE(source_changed_between_copies),
        SEQUENCE(mapped_input_changed),
        SEQUENCE(destination_changed),
        SEQUENCE(freed_in_use),
        SEQUENCE(unregistered_in_use),
        SEQUENCE(read_only_memory),
        SEQUENCE(early_reads),
        SEQUENCE(queries),
        SEQUENCE(graph_edge),
        SEQUENCE(graph_then_stream),
        SEQUENCE(updates),
        SEQUENCE(capture),
        SEQUENCE(allocation_in_capture),
    };

    right = strcmp(argv[2], "right") == 0;
    set_up(argv[argc - 1]);
    for (size_t i = 0; i < COUNT(sequences); i++)
        if (strcmp(sequences[i].name, argv[1]) == 0)
            sequences[i].run();
}
