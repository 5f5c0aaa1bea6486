# What each workload must do, whoever compiles it.
#
#   sizes       Names for the sizes that it picks, in their order.  Its printed values have theirs.
#   width       The bytes of the numbers that it computes with.
#   operations  Arithmetic and comparisons on its data, without addresses and counters.  A fused
#               multiply-add is two, and a division or a call is one.
#   bytes       The least traffic to memory: each input once and each output once.  A step that
#               needs all of the step before it counts again.
#   inputs      The bytes that a GPU must be sent, for all calls: the used part of each array of
#               which a value from before the region is read.  spmv's rows have about 13 entries.
#   outputs     Likewise those that it must send back: of each array and sum that the region writes.
#   streamed    The traffic of one pass over the data for each step, where that is more than bytes.
#
# The last four must be arithmetic of the shell too.
set workloads {
    binary-search {
        sizes {size count} width 4
        operations {count * 2 * log(size) / log(2)} bytes {4 * (size + 2 * count)}
        inputs {4 * (size + count)} outputs {4 * count}
    }
    blur {
        sizes {columns rows radius} width 2
        operations {3 * columns * rows * ((2 * radius + 1) ** 2 + 1)} bytes {6 * columns * rows}
        inputs {3 * columns * rows} outputs {3 * columns * rows}
    }
    convolution {
        sizes {length taps} width 4 operations {2 * length * taps} bytes {8 * length}
        inputs {4 * (length + taps)} outputs {4 * length}
    }
    covariance {
        sizes {n p} width 8 operations {n * p * (p + 3)} bytes {8 * p * (n + p)}
        inputs {8 * n * p} outputs {8 * p * (p + 1)}
    }
    dgemm {
        sizes {m n p} width 8 operations {2 * m * n * p} bytes {8 * (m * p + p * n + 2 * m * n)}
        inputs {8 * (m * p + p * n + m * n)} outputs {8 * m * n}
    }
    fft {
        sizes n width 8 operations {5 * n * log(n) / log(2)} bytes {40 * n}
        inputs {24 * n} outputs {16 * n}
    }
    heat-3d {
        sizes {z y x steps} width 8 operations {9 * x * y * z * steps} bytes {24 * x * y * z}
        inputs {16 * x * y * z} outputs {16 * x * y * z} streamed {16 * x * y * z * steps}
    }
    histo {
        sizes {count columns rows} width 4 operations {4 * count} bytes {4 * count + columns * rows}
        inputs {4 * count} outputs {columns * rows}
    }
    jacobi {
        sizes {x y most_steps} width 8 operations {10 * x * y * steps} bytes {24 * x * y * steps}
        inputs {16 * x * y} outputs {16 * x * y}
    }
    knapsack {
        sizes {items capacity} width 4
        operations {2 * items * capacity} bytes {4 * items * capacity}
        inputs {8 * items} outputs {4 * (items + 1) * (capacity + 1)}
    }
    lcs {
        sizes {m n} width 4 operations {4 * m * n} bytes {4 * m * n}
        inputs {m + n} outputs {4 * (m + 1) * (n + 1)}
    }
    lu {
        sizes n width 8 operations {2 * n ** 3 / 3} bytes {16 * n * n}
        inputs {8 * n * n} outputs {8 * n * n}
    }
    mandelbrot {
        sizes {columns rows most} width 8
        operations {8 * (inside * most + 5 * (columns * rows - inside))} bytes 0
        inputs 0 outputs 8
    }
    matmul {
        sizes {m p n} width 4 operations {2 * m * n * p} bytes {4 * (m * p + p * n + m * n)}
        inputs {4 * (m * p + p * n)} outputs {4 * m * n}
    }
    md {
        sizes {n side steps} width 8 operations {29 * n * n * steps} bytes {72 * n * steps}
        inputs {48 * n * steps} outputs {(24 * n + 16) * steps}
    }
    mst {
        sizes n width 4 operations {n ** 3} bytes {2 * n * n}
        inputs {4 * n * n} outputs {16 * n - 4}
    }
    normal-matvec {
        sizes {m n calls} width 8 operations {4 * m * n * calls} bytes {8 * m * n * calls}
        inputs {8 * (m * n + n) * calls} outputs {8 * (m + n) * calls}
    }
    pi {
        sizes n width 8 operations {6 * n} bytes 0
        inputs 0 outputs 8
    }
    sad {
        sizes {columns rows range} width 1
        operations {3 * columns * rows * (2 * range + 1) ** 2} bytes {2 * columns * rows}
        inputs {2 * columns * rows} outputs {12 * (columns / 16) * (rows / 16)}
    }
    seidel {
        sizes {m n sweeps} width 8 operations {5 * m * n * sweeps} bytes {24 * m * n}
        inputs {16 * m * n} outputs {8 * m * n} streamed {24 * m * n * sweeps}
    }
    smooth {
        sizes {m n steps} width 4 operations {11 * m * n * steps} bytes {12 * m * n}
        inputs {8 * m * n} outputs {8 * m * n} streamed {8 * m * n * steps}
    }
    spmv {
        sizes {n steps band} width 8
        operations {(2 * 13 + 1) * n * steps} bytes {(12 * 13 + 28) * n * steps}
        inputs {(12 * 13 + 20) * n} outputs {16 * n}
    }
    stencil-1d {
        sizes {n passes} width 4 operations {7 * n * passes} bytes {12 * n}
        inputs {4 * n} outputs {8 * n} streamed {8 * n * passes}
    }
    vector-add {
        sizes {n steps} width 4 operations {2 * n * steps} bytes {20 * n}
        inputs {12 * n} outputs {8 * n} streamed {20 * n * steps}
    }
}

# A workload of each kind, with the sizes to start FROM.  Its data have that many DIMENSIONS, which
# are the sizes that GROW.
set scalings {
    dgemm {kind Contraction from {900 1000 950} dimensions 2 grow {m n p}}
    lu {kind Factorisation from 1000 dimensions 2 grow n}
    heat-3d {kind Stencil from {160 180 200 40} dimensions 3 grow {z y x}}
    lcs {kind Table from {4000 4400} dimensions 2 grow {m n}}
    vector-add {kind Map from {4000000 16} dimensions 1 grow n}
    jacobi {kind Reduction from {1200 1300 30} dimensions 2 grow {x y}}
}
