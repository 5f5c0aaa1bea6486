# Building programs, running them in turns, and checking their answers.

source [file dirname [info script]]/../lib/system.exp
source [file dirname [info script]]/workloads.tcl

namespace eval bench {

variable folder [file normalize [file dirname [info script]]]
variable options ;# An array; see bench.tcl.
variable scratch

variable polly_flags {-mllvm -polly -mllvm -polly-parallel -mllvm -polly-vectorizer=stripmine -lgomp}

# Return the result of COMMAND, as c2cuda-exec does, if it succeeds.
proc succeed {command {variables {}}} {
    set result [c2cuda-exec $command $variables]
    if {[dict get $result status] != 0} {
        throw BENCH "[join $command] ended with status [dict get $result status]\n[dict get $result stderr]"
    }
    return $result
}

# Return a program: a dict of its path, its build's seconds, and the variables that it runs with.
proc build {name compiler source flags {variables {}}} {
    variable folder
    variable scratch
    set start [clock microseconds]
    succeed [list {*}$compiler -include $folder/observe.h $source -o $scratch/$name {*}$flags -lm]
    return [dict create path $scratch/$name variables $variables \
                build [expr {([clock microseconds] - $start) / 1e6}]]
}

proc workload-source {name} {
    return $::C2CUDA_SOURCE/testsuite/c2cuda.workloads/$name.c
}

proc build-gcc {source args} {
    variable options
    return [build gcc $::CC $source [concat $options(-flags) $args]]
}

proc build-c2cuda {source args} {
    variable options
    set plugin [list -fplugin=$::C2CUDA_PLUGIN -fplugin-arg-c2cuda-targets=cpu]
    return [build c2cuda $::CC $source [concat $options(-flags) $plugin $args]]
}

proc build-openmp {source} {
    variable options
    variable scratch
    c2cuda-write-file $scratch/openmp.c \
        [string map {"//omp " "#pragma omp "} [c2cuda-read-file $source]]
    set flags [list {*}$options(-flags) -fopenmp -I[file dirname $source]]
    return [build openmp $::CC $scratch/openmp.c $flags OMP_PROC_BIND=true]
}

proc build-polly {source} {
    variable options
    variable polly_flags
    return [build polly $options(-clang) $source [concat $options(-flags) $polly_flags] \
                OMP_PROC_BIND=true]
}

# The rest of each line of TEXT that starts with WORD.
proc lines-after {word text} {
    return [lmap {- rest} [regexp -all -inline -line "^$word (.*)$" $text] {set rest}]
}

# Run PROGRAM once, and return a dict of what it printed and what observe.h saw.
proc run {program {variables {}}} {
    variable options
    set command [list {*}$options(-prefix) [dict get $program path]]
    if {$options(-size) ne "full"} {
        lappend command $options(-size)
    }
    set result [succeed $command [concat [dict get $program variables] $variables]]
    set said [dict get $result stderr]
    set memory [list {*}[lines-after kibibytes $said] 0 0]
    return [dict create answer [dict get $result stdout] said $said \
                values [concat {*}[lines-after value [dict get $result stdout]]] \
                seconds [tcl::mathfunc::max 1e-6 {*}[lines-after time $said]] \
                sizes [lines-after size $said] \
                added_bytes [expr {1024 * ([lindex $memory 1] - [lindex $memory 0])}]]
}

# Must c2cuda give the bits of the plain build?  Not if the flags let GCC fuse or regroup.
proc is-exact {} {
    variable options
    set command [list {*}$::CC {*}$options(-flags) -dM -E -x c /dev/null]
    set macros [dict get [succeed $command] stdout]
    return [expr {![regexp {__ASSOCIATIVE_MATH__|__FAST_MATH__} $macros] &&
                  (![regexp __FP_FAST_FMA $macros] || "-ffp-contract=off" in $options(-flags))}]
}

# Values may differ by rounding, and hashes of floating data too unless the answer must be EXACT.
proc is-same-line {wanted got exact} {
    if {$wanted eq $got || (!$exact && [regexp {^fhash .*\nfhash } $wanted\n$got])} {
        return 1
    }
    return [expr {[scan $wanted "value %s %f" name x] == 2 && [scan $got "value $name %f" y] == 1 &&
                  abs($x - $y) <= ($exact ? 1e-8 : 1e-4) * abs($x)}]
}

proc check-answer {expected actual exact} {
    foreach wanted [split $expected \n] got [split $actual \n] {
        if {![is-same-line $wanted $got $exact]} {
            throw BENCH "printed '$got' instead of '$wanted'"
        }
    }
}

# Run the dict PROGRAMS in turns, and return a dict of the fastest run of each, merged with the
# program.  The first gives the right answer.  One of the PEERS that goes wrong drops out.
proc race {programs rounds {peers {}} {variables {}}} {
    set best {}
    set exact [expr {[dict exists $programs gcc] && [is-exact]}]
    for {set round 0} {$round < $rounds} {incr round} {
        dict for {name program} $programs {
            try {
                set result [run $program $variables]
                if {![info exists expected]} {
                    set expected [dict get $result answer]
                }
                check-answer $expected [dict get $result answer] [expr {$exact && $name ni $peers}]
            } trap BENCH {message} {
                drop-out $name $message $peers
                dict unset programs $name
                dict unset best $name
                continue
            }
            if {![dict exists $best $name] ||
                [dict get $result seconds] < [dict get $best $name seconds]} {
                dict set best $name [dict merge $program $result]
            }
        }
    }
    return $best
}

proc drop-out {name message peers} {
    if {$name ni $peers} {
        throw BENCH "$name: $message"
    }
    puts stderr "leaving out $name: $message"
}

# The value of the formula QUANTITY of WORKLOAD, for the sizes and values of RESULT.
proc amount {workload quantity result} {
    set facts [dict get $::workloads $workload]
    set known [dict get $result values]
    foreach name [dict get $facts sizes] size [dict get $result sizes] {
        dict set known $name [expr {double($size)}]
    }
    set formula [regsub -all {\m[a-z_]+\M(?!\()} [dict get $facts $quantity] {$&}]
    return [apply [list [dict keys $known] [list expr $formula]] {*}[dict values $known]]
}

# Return a dict of threads, peak (operations on doubles a second) and bandwidth (bytes a second).
proc measure-limits {} {
    variable folder
    set flags {-O2 -march=native -ffp-contract=fast -fopenmp}
    return [dict get [run [build limits $::CC $folder/limits.c $flags OMP_PROC_BIND=true]] values]
}

# Return the share of LIMITS that RESULT reaches, and the name of the limit that binds.
proc roofline {workload result limits} {
    set peak [expr {[dict get $limits peak] * 8 / [dict get $::workloads $workload width]}]
    set computing [expr {[amount $workload operations $result] / $peak}]
    set moving [expr {[amount $workload bytes $result] / [dict get $limits bandwidth]}]
    return [list [expr {max($computing, $moving) / [dict get $result seconds]}] \
                [expr {$computing > $moving ? "arithmetic" : "memory"}]]
}

proc measure-workload {workload} {
    variable options
    set peers {openmp polly}
    foreach name [list gcc openmp {*}[expr {$options(-clang) eq "" ? "" : "polly"}] c2cuda] {
        try {
            dict set programs $name [build-$name [workload-source $workload]]
        } trap BENCH {message} {
            drop-out $name $message $peers
        }
    }
    return [race $programs $options(-rounds) $peers]
}

# Return c2cuda's fastest runs of WORKLOAD at one size and at ten times the data.
proc measure-scaling {workload} {
    variable options
    set scaling [dict get $::scalings $workload]
    set gcc [build-gcc [workload-source $workload]]
    set c2cuda [build-c2cuda [workload-source $workload]]
    set sizes [expr {$options(-size) eq "full" ? [dict get $scaling from] : [dict get [run $gcc] sizes]}]
    set larger [lmap name [dict get $::workloads $workload sizes] size $sizes {
        expr {$name in [dict get $scaling grow] ?
              round($size * 10 ** (1.0 / [dict get $scaling dimensions])) : $size}
    }]
    return [lmap given [list $sizes $larger] {
        set variables [list BENCH_SIZES=$given]
        set result [dict get [race [list c2cuda $c2cuda] $options(-rounds) {} $variables] c2cuda]
        check-answer [dict get [run $gcc $variables] answer] [dict get $result answer] [is-exact]
        set result
    }]
}

# OpenBLAS takes a slow kernel on a processor that is newer than itself, so it gets a second try
# with the widest that can run here.
proc blas-variables {} {
    set cpu [c2cuda-read-file /proc/cpuinfo]
    foreach {flag kernel} {avx512vl SkylakeX avx2 Haswell} {
        if {[regexp "\\m$flag\\M" $cpu]} {
            return OPENBLAS_CORETYPE=$kernel
        }
    }
    return {}
}

# Return the fastest products of TYPE by OpenBLAS and by c2cuda, or nothing without OpenBLAS.
proc measure-product {type} {
    variable folder
    variable options
    set gemm [dict get {float cblas_sgemm double cblas_dgemm} $type]
    try {
        set blas [build-gcc $folder/product.c -DREAL=$type -DGEMM=$gemm -lopenblas]
    } trap BENCH {} {
        return {}
    }
    set programs [dict create chosen $blas told [dict replace $blas variables [blas-variables]] \
                      c2cuda [build-c2cuda $folder/product.c -DREAL=$type]]
    set best [race $programs $options(-rounds)]
    set faster [expr {[dict get $best told seconds] < [dict get $best chosen seconds] ? "told" : "chosen"}]
    return [list [dict get $best $faster] [dict get $best c2cuda]]
}

}
