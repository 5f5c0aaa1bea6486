# What the suites of this folder share.

namespace eval tune {

variable folder [file normalize [file dirname [info script]]]

# A tuning file with LINES, as a person would write it.
proc write-tuning {path args} {
    c2cuda-write-file $path "c2cuda-tuning 1\n[join $args \n]\nend\n"
}

# Compile with ARGUMENTS in SCRATCH, and return what c2cuda-exec does.
proc compile {scratch targets args} {
    return [c2cuda-exec [list {*}$::CC -O2 {*}[c2cuda-plugin-flags $targets] \
                             -fopt-info-loop-optimized {*}$args] LC_ALL=C $scratch]
}

# Likewise for SOURCE with the file TUNING, with a child compiler that only names the entries.
proc plan-only {scratch source tuning args} {
    c2cuda-write-file $scratch/child {#!/bin/sh
        shift $(($# - 3))
        grep -o '[a-z_]*c2cuda[0-9]*_[0-9a-f]\{16\}' "$1" | sed 's/.*/.size\t&,/' >"$3"}
    file attributes $scratch/child -permissions +x
    return [compile $scratch opencl -wrapper env,COLLECT_GCC=$scratch/child -S -o /dev/null $source \
                -fplugin-arg-c2cuda-tuning=$tuning {*}$args]
}

}
