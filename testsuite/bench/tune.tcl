# Usage, in the build folder: expect -- tune.tcl [OPTION VALUE]...
#
# Tunes the workloads, times the winners afresh, and tests the network.  doc/tuning.md has the method.

source testsuite/site.exp
source $C2CUDA_SOURCE/testsuite/bench/measure.tcl

namespace eval bench {

array set options {
    -parts {search race table assess} -only * -flags -O2 -budget 60 -table-budget 120 -rounds 9
    -size full -prefix {} -before {} -folder testsuite/results/bench-tune
}
if {[llength $argv] % 2 || [lmap {name -} $argv {expr {[info exists options($name)] ? [continue] : 1}}] ne ""} {
    puts stderr "The options and their defaults are: [lsort -stride 2 [array get options]]"
    exit 1
}
array set options $argv
variable scratch [file normalize $options(-folder)]

proc tune-each {workloads file args} {
    variable options
    variable scratch
    foreach workload $workloads {
        set size [expr {$options(-size) eq "full" ? "" : $options(-size)}]
        puts -nonewline [dict get [succeed [list $::C2CUDA_BUILD/c2cuda-tune -q -o $scratch/$file {*}$args \
            --run "'$scratch/program' $size" -- {*}$::CC {*}$options(-flags) [workload-source $workload] \
            -fplugin=$::C2CUDA_PLUGIN -fplugin-arg-c2cuda-targets=cpu -lm -o $scratch/program]] stdout]
    }
}

proc median {values} {
    return [lindex [lsort -real $values] [expr {[llength $values] / 2}]]
}

# Return the median seconds of WORKLOAD: by the plugin of -before, by default, and tuned.
proc race-tuned {workload} {
    variable options
    variable scratch
    set before [expr {$options(-before) eq "" ? $::C2CUDA_PLUGIN : $options(-before)}]
    foreach {name plugin more} [list before $before {} default $::C2CUDA_PLUGIN {} \
                                    tuned $::C2CUDA_PLUGIN -fplugin-arg-c2cuda-tuning=$scratch/searched] {
        lappend programs $name [build $name $::CC [workload-source $workload] \
            [list {*}$options(-flags) -fplugin=$plugin -fplugin-arg-c2cuda-targets=cpu {*}$more]]
    }
    for {set round 0} {$round < $options(-rounds)} {incr round} {
        dict for {name program} $programs {
            set result [run $program]
            dict set answers [dict get $result answer] 1
            dict lappend times $name [dict get $result seconds]
        }
        set programs [concat [lrange $programs 2 end] [lrange $programs 0 1]]
    }
    if {[dict size $answers] > 1 && [is-exact]} {
        throw BENCH "the builds of $workload print different answers"
    }
    return [lmap name {before default tuned} {median [dict get $times $name]}]
}

proc print-race {workloads} {
    puts "| Workload | Before (ms) | Default | Tuned | Tuned over default |\n|---|--:|--:|--:|--:|"
    set products {1 1 1}
    foreach workload $workloads {
        lassign [race-tuned $workload] before default tuned
        set gains [list [expr {$before / $default}] [expr {$before / $tuned}] [expr {$default / $tuned}]]
        set products [lmap product $products gain $gains {expr {$product * $gain}}]
        puts [format "| %s | %.1f | %.2f | %.2f | %.2f |" $workload [expr {1e3 * $before}] {*}$gains]
    }
    puts [format "| **Geometric mean** | | **%.3f** | **%.3f** | **%.3f** |" \
              {*}[lmap product $products {expr {$product ** (1.0 / [llength $workloads])}}]]
}

file mkdir $scratch
set chosen [concat {*}[lmap pattern $options(-only) {dict keys $::workloads $pattern}]]
try {
    foreach part $options(-parts) {
        switch -- $part {
            search { tune-each $chosen searched --budget $options(-budget) }
            race { print-race $chosen }
            table { tune-each $chosen table --budget $options(-table-budget) --random --repeats 3 }
            assess { puts [dict get [succeed [list $::C2CUDA_BUILD/c2cuda-tune --assess $scratch/table]] stdout] }
            default { throw BENCH "there is no part '$part'" }
        }
    }
} trap BENCH {message} {
    puts stderr "bench-tune: $message"
    exit 1
}

}
