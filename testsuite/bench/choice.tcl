# How near auto comes to the best target that can be forced, over the kernels of sizes.c.

namespace eval bench {

# For each kernel, its steps as a power of its elements.
variable kernels {Map 1 Stencil 1 Reduction 1 Product 1.5}

variable forced_targets {
    serial C2CUDA_TARGET=serial
    one {C2CUDA_TARGET=cpu OMP_NUM_THREADS=1}
    cpu C2CUDA_TARGET=cpu
}

# What auto may take beyond the best: a factor, seconds for each call, and seconds once.
variable allowance {1.2 10e-9 2e-3}

# Return the seconds of auto and of the best forced target for that many CALLS.  Where a call has so
# many steps that the slower targets would take minutes, only all threads run.
proc race-targets {program kernel elements calls} {
    variable forced_targets
    variable kernels
    variable options
    set is_long [expr {$elements ** [dict get $kernels $kernel] > 2e9}]
    dict for {name variables} [dict merge {auto {}} $forced_targets] {
        if {!$is_long || $name in {auto cpu}} {
            dict set programs $name [dict replace $program variables $variables]
        }
    }
    set sizes [list [lsearch [dict keys $kernels] $kernel] $elements $calls]
    set results [race $programs $options(-rounds) {} [list BENCH_SIZES=$sizes]]
    set times [dict map {name result} $results {dict get $result seconds}]
    return [list [dict get $times auto] [tcl::mathfunc::min {*}[dict values [dict remove $times auto]]]]
}

# Return auto's time over the best's in a long run, and the most that any run takes of its allowance.
proc measure-choice {program kernel elements} {
    variable allowance
    variable kernels
    variable options
    lassign $allowance factor each once
    set steps [expr {$options(-size) eq "full" ? 3e8 : 1e4}]
    set most [expr {round(ceil($steps / (2000 + $elements ** [dict get $kernels $kernel])))}]
    set share 0
    foreach calls [lsort -unique -integer [list 1 [expr {min(100, $most)}] $most]] {
        lassign [race-targets $program $kernel $elements $calls] auto best
        set share [expr {max($share, $auto / ($factor * $best + $each * $calls + $once))}]
    }
    return [list [expr {$auto / $best}] $share]
}

# Return the nanoseconds of a map of seven elements, without the plugin and with it.
proc measure-small-call {gcc c2cuda} {
    variable options
    set calls [expr {$options(-size) eq "full" ? 50000000 : 1000}]
    set results [race [list gcc $gcc c2cuda $c2cuda] $options(-rounds) {} \
                     [list "BENCH_SIZES=0 7 $calls"]]
    return [lmap result [dict values $results] {expr {1e9 * [dict get $result seconds] / $calls}}]
}

proc part-choice {limits} {
    variable folder
    variable kernels
    variable options
    set program [build-c2cuda $folder/sizes.c]
    for {set power 1} {$power <= $options(-power)} {incr power} {
        puts stderr "choosing for 10^$power elements"
        set figures [lmap kernel [dict keys $kernels] {
            measure-choice $program $kernel [expr {10 ** $power}]
        }]
        set own [tcl::mathfunc::max {*}[lmap pair $figures {lindex $pair 1}]]
        lappend rows [list 10<sup>$power</sup> \
                          {*}[lmap pair $figures {figure [lindex $pair 0] %.2f}] [percent $own]]
    }
    lassign [measure-small-call [build-gcc $folder/sizes.c] $program] plain marked
    return "[table [list Elements {*}[dict keys $kernels] {Most of the bound}] $rows]\n\nA map of 7\
            elements takes [figure $plain] ns a call without the plugin, and [figure $marked] ns with it."
}

}
