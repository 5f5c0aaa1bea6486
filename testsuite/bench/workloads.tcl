# What each workload must do, whoever compiles it.
#
#   sizes       Names for the sizes that it picks, in their order.  Its printed values have theirs.
#   width       The bytes of the numbers that it computes with.
#   operations  Arithmetic and comparisons on its data, without addresses and counters.  A fused
#               multiply-add is two, and a division or a call is one.
#   bytes       The least traffic to memory: each input once and each output once.  A step that
#               needs all of the step before it counts again.
set workloads {
    binary-search {
        sizes {size count} width 4
        operations {count * 2 * log(size) / log(2)} bytes {4 * (size + 2 * count)}
    }
    blur {
        sizes {columns rows radius} width 2
        operations {3 * columns * rows * ((2 * radius + 1) ** 2 + 1)} bytes {6 * columns * rows}
    }
    convolution {
        sizes {length taps} width 4 operations {2 * length * taps} bytes {8 * length}
    }
    covariance {
        sizes {n p} width 8 operations {n * p * (p + 3)} bytes {8 * p * (n + p)}
    }
    dgemm {
        sizes {m n p} width 8 operations {2 * m * n * p} bytes {8 * (m * p + p * n + 2 * m * n)}
    }
    fft {
        sizes n width 8 operations {5 * n * log(n) / log(2)} bytes {40 * n}
    }
    heat-3d {
        sizes {z y x steps} width 8 operations {9 * x * y * z * steps} bytes {24 * x * y * z}
    }
    histo {
        sizes {count columns rows} width 4 operations {4 * count} bytes {4 * count + columns * rows}
    }
    jacobi {
        sizes {x y most_steps} width 8 operations {10 * x * y * steps} bytes {24 * x * y * steps}
    }
    knapsack {
        sizes {items capacity} width 4
        operations {2 * items * capacity} bytes {4 * items * capacity}
    }
    lcs {
        sizes {m n} width 4 operations {4 * m * n} bytes {4 * m * n}
    }
    lu {
        sizes n width 8 operations {2 * n ** 3 / 3} bytes {16 * n * n}
    }
    mandelbrot {
        sizes {columns rows most} width 8
        operations {8 * (inside * most + 5 * (columns * rows - inside))} bytes 0
    }
    matmul {
        sizes {m p n} width 4 operations {2 * m * n * p} bytes {4 * (m * p + p * n + m * n)}
    }
    md {
        sizes {n side steps} width 8 operations {29 * n * n * steps} bytes {72 * n * steps}
    }
    mst {
        sizes n width 4 operations {n ** 3} bytes {2 * n * n}
    }
    normal-matvec {
        sizes {m n calls} width 8 operations {4 * m * n * calls} bytes {8 * m * n * calls}
    }
    pi {
        sizes n width 8 operations {6 * n} bytes 0
    }
    sad {
        sizes {columns rows range} width 1
        operations {3 * columns * rows * (2 * range + 1) ** 2} bytes {2 * columns * rows}
    }
    seidel {
        sizes {m n sweeps} width 8 operations {5 * m * n * sweeps} bytes {24 * m * n}
    }
    smooth {
        sizes {m n steps} width 4 operations {11 * m * n * steps} bytes {12 * m * n}
    }
    spmv {
        sizes {n steps band} width 8
        operations {(2 * 13 + 1) * n * steps} bytes {(12 * 13 + 28) * n * steps}
    }
    stencil-1d {
        sizes {n passes} width 4 operations {7 * n * passes} bytes {12 * n}
    }
    vector-add {
        sizes {n steps} width 4 operations {2 * n * steps} bytes {20 * n}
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
