# The figures as Markdown, and their places in a page.

namespace eval bench {

# The first column is text, and the others are figures.
proc table {headings rows} {
    set lines [lmap row [list $headings {*}$rows] {string cat "| " [join $row " | "] " |"}]
    return [join [linsert $lines 1 |---|[string repeat --:| [expr {[llength $headings] - 1}]]] \n]
}

# The geometric mean and the median of the NUMBERS that are not empty.
proc geomean {numbers} {
    set logs [lmap x [concat {*}$numbers] {expr {log($x)}}]
    return [expr {$logs eq "" ? "" : exp([tcl::mathop::+ {*}$logs] / [llength $logs])}]
}

proc median {numbers} {
    set sorted [lsort -real [concat {*}$numbers]]
    return [lindex $sorted [expr {[llength $sorted] / 2}]]
}

proc figure {number {form %.1f}} {
    if {$number eq ""} {
        return -
    }
    return [format $form $number]
}

proc percent {share} {
    return [format %.*f%% [expr {$share < 0.095}] [expr {100 * $share}]]
}

proc version-of {compiler} {
    set text [dict get [succeed [list {*}$compiler --version]] stdout]
    return [lindex [regexp -inline {\d+\.\d+\.\d+} $text] 0]
}

proc machine-text {limits} {
    variable options
    set processor [exec uname -m]
    regexp -line {^model name\s*: (.*)$} [c2cuda-read-file /proc/cpuinfo] - processor
    set macros [dict get [succeed [list {*}$::CC -march=native -Q --help=target]] stdout]
    if {[regexp -line {^\s*-march=\s*(\S+)$} $macros - architecture]} {
        append processor " (`$architecture`)"
    }
    set compilers "GCC [version-of $::CC]"
    if {$options(-clang) ne ""} {
        append compilers ", and Clang [version-of $options(-clang)] for Polly"
    }
    dict with limits {}
    return [join [list \
        "- Processor: $processor, with [expr {round($threads)}] threads." \
        "- Limits: [figure [expr {$peak / 1e9}] %.0f] GFLOP/s in double, and\
         [figure [expr {$bandwidth / 1e9}] %.0f] GB/s." \
        "- Compilers: $compilers." \
        "- Flags: `$options(-flags)`. Size: $options(-size). Rounds: $options(-rounds)."] \n]
}

# Return a row's figures from the RESULTS of a race.  Those of an absent peer are empty.
proc summarise {workload results limits} {
    set seconds [dict get $results gcc seconds]
    set row [dict create seconds $seconds polly {} openmp {} polly_build {}]
    dict for {name result} $results {
        dict set row $name [expr {$seconds / [dict get $result seconds]}]
        dict set row ${name}_build [dict get $result build]
    }
    dict with row {}
    dict set row lead [expr {$c2cuda / [tcl::mathfunc::max 1 {*}$openmp {*}$polly]}]
    lassign [roofline $workload [dict get $results c2cuda] $limits] share limit
    return [dict replace $row share $share limit $limit]
}

proc column {rows key} {
    return [lmap row [dict values $rows] {dict get $row $key}]
}

proc workload-table {rows} {
    set lines {}
    dict for {workload row} $rows {
        dict with row {}
        lappend lines [list $workload [figure $seconds %.3f] [figure $openmp] [figure $polly] \
                           [figure $c2cuda] [figure $lead %.2f] "[percent $share] of $limit" \
                           [figure $polly_build] [figure $c2cuda_build]]
    }
    set means [lmap key {openmp polly c2cuda lead} {figure [geomean [column $rows $key]] **%.2f**}]
    set builds [lmap key {polly_build c2cuda_build} {figure [median [column $rows $key]] "median %.1f"}]
    lappend lines [list "**Geometric mean**" {} {*}$means \
                       **[percent [geomean [column $rows share]]]** {*}$builds]
    return [table {Program "gcc (s)" OpenMP Polly c2cuda "Over the best other" "Share of the limit"
                   "Polly's build (s)" "c2cuda's build (s)"} $lines]
}

proc product-line {type blas c2cuda} {
    set n [dict get $c2cuda sizes]
    lassign [lmap result [list $blas $c2cuda] {expr {2e-9 * $n ** 3 / [dict get $result seconds]}}] \
        theirs ours
    return [list "`$type`, n = $n" [lindex [lines-after kernel [dict get $blas said]] 0] \
                [figure $theirs] [figure $ours] [percent [expr {$ours / $theirs}]]]
}

proc product-table {lines} {
    return [table {Product "OpenBLAS's kernel" "OpenBLAS (GFLOP/s)" "c2cuda (GFLOP/s)" Share} $lines]
}

proc scaling-line {workload runs limits} {
    set costs [lmap result $runs {
        expr {1e12 * [dict get $result seconds] / [amount $workload operations $result]}
    }]
    set added [lmap result $runs {figure [expr {[dict get $result added_bytes] / 1048576.0}]}]
    lassign [roofline $workload [lindex $runs 1] $limits] share limit
    return [list "[dict get $::scalings $workload kind]: $workload" {*}[lmap x $costs {figure $x}] \
                [figure [expr {[lindex $costs 1] / [lindex $costs 0]}] %.2f] \
                "[percent $share] of $limit" {*}$added]
}

proc scaling-table {lines} {
    return [table {Kind "ps an operation" "At ten times" Ratio "Share of the limit there"
                   "Extra memory (MiB)" "At ten times"} $lines]
}

# Return PAGE with TEXT between the comments that open and close the part NAME.
proc replace-part {page name text} {
    set opening "<!-- bench: $name -->\n"
    set start [string first $opening $page]
    set end [string first "<!-- end -->" $page $start]
    if {$start < 0 || $end < 0} {
        throw BENCH "the page has no place for the part '$name'"
    }
    return [string range $page 0 $start-1]$opening\n$text\n\n[string range $page $end end]
}

}
