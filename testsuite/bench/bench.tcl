# Usage, in the build folder: expect -- bench.tcl [OPTION VALUE]...
#
# Times the workloads as each compiler builds them.  doc/performance.md has the method.

source testsuite/site.exp
foreach file {measure report chart choice} {
    source $C2CUDA_SOURCE/testsuite/bench/$file.tcl
}

namespace eval bench {

# Each option's default and meaning.
variable known_options {
    -parts {workloads blas} "Any of: workloads, blas, scaling, choice."
    -only * "Patterns for the names of the workloads."
    -flags {-O3 -march=native} "The flags of every build."
    -rounds 3 "How often each program runs."
    -size full "One of: full, medium, small."
    -power 7 "The choice is timed for up to ten to this power of elements."
    -clang auto "The Clang that has Polly, or nothing to leave it out."
    -prefix {} "A command to put before each run, such as: taskset -c 0-3"
    -page {} "A Markdown file to put the figures in.  The chart goes beside it."
}

proc usage {} {
    variable known_options
    set text "Usage: make bench OPTIONS='\[OPTION VALUE\]...'"
    foreach {name default meaning} $known_options {
        append text [format "\n  %-8s %s" $name $meaning]
        if {$default ne ""} {
            append text "  Default: $default"
        }
    }
    return $text
}

proc demand {condition message} {
    if {![uplevel 1 [list expr $condition]]} {
        throw BENCH "$message\n[usage]"
    }
}

proc read-options {arguments} {
    variable known_options
    variable options
    foreach {name default -} $known_options {
        set options($name) $default
    }
    foreach {name value} $arguments {
        demand {[info exists options($name)]} "there is no option $name"
        set options($name) $value
    }
    demand {[llength $arguments] % 2 == 0} "[lindex $arguments end] needs a value"
    demand {[regexp {^[1-9]\d*$} $options(-rounds)]} "-rounds needs a positive number"
    demand {[regexp {^[1-8]$} $options(-power)]} "-power needs a number from 1 to 8"
    demand {$options(-size) in {full medium small}} "there is no size '$options(-size)'"
    foreach part $options(-parts) {
        demand {$part in {workloads blas scaling choice}} "there is no part '$part'"
    }
    foreach pattern $options(-only) {
        demand {[dict keys $::workloads $pattern] ne ""} "no workload matches '$pattern'"
    }
    demand {[llength $options(-only)] > 0} "-only needs a pattern"
    demand {$options(-page) eq "" || [file isfile $options(-page)]} "there is no file $options(-page)"
}

# Return the newest Clang that can build with Polly, or nothing.
proc find-clang {} {
    variable polly_flags
    foreach folder [split $::env(PATH) :] {
        lappend names {*}[glob -nocomplain -tails -directory $folder clang {clang-[0-9][0-9]}]
    }
    foreach clang [lsort -unique -dictionary -decreasing $names] {
        if {![catch {build polly $clang [workload-source pi] [list -O2 {*}$polly_flags]}]} {
            return $clang
        }
    }
    puts stderr "leaving out polly: there is no Clang that has it"
    return {}
}

# The keys of DATA that -only selects.
proc selected {data} {
    variable options
    return [dict keys [dict filter $data key {*}$options(-only)]]
}

# Each part returns its Markdown, or nothing if it has no figures.

proc part-workloads {limits} {
    variable options
    variable chart
    foreach workload [selected $::workloads] {
        puts stderr "timing $workload"
        dict set rows $workload [summarise $workload [measure-workload $workload] $limits]
    }
    set chart [chart::draw $rows "Speed-up over gcc $options(-flags)"]
    return [workload-table $rows]
}

proc part-blas {limits} {
    foreach type {float double} {
        set runs [measure-product $type]
        if {$runs eq ""} {
            puts stderr "leaving out blas: a program does not build with -lopenblas"
            return {}
        }
        lappend lines [product-line $type {*}$runs]
    }
    return [product-table $lines]
}

proc part-scaling {limits} {
    set lines [lmap workload [selected $::scalings] {
        puts stderr "scaling $workload"
        scaling-line $workload [measure-scaling $workload] $limits
    }]
    return [expr {$lines eq "" ? "" : [scaling-table $lines]}]
}

proc write-page {path parts} {
    variable chart
    set page [c2cuda-read-file $path]
    dict for {name text} $parts {
        set page [replace-part $page $name $text]
    }
    c2cuda-write-file $path $page
    if {[info exists chart]} {
        c2cuda-write-file [file rootname $path].svg $chart
    }
}

proc run-parts {} {
    variable options
    if {$options(-clang) eq "auto"} {
        set options(-clang) [find-clang]
    }
    set limits [measure-limits]
    dict set parts machine [machine-text $limits]
    puts [dict get $parts machine]
    foreach part $options(-parts) {
        set text [part-$part $limits]
        if {$text ne ""} {
            puts \n$text
            dict set parts $part $text
        }
    }
    if {$options(-page) ne ""} {
        write-page $options(-page) $parts
    }
}

# Return the exit status.
proc main {arguments} {
    if {"-help" in $arguments} {
        puts [usage]
        return 0
    }
    variable scratch [exec mktemp -d]
    try {
        read-options $arguments
        run-parts
        return 0
    } trap BENCH {message} {
        puts stderr "bench: $message"
        return 1
    } finally {
        file delete -force $scratch
    }
}

}

exit [bench::main $argv]
