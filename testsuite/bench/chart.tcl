# The speed-ups as an SVG chart: a line for each workload, on a logarithmic axis.

namespace eval bench::chart {

# The edges of the plot, and the height of a line.
variable left 130
variable right 700
variable top 62
variable step 20

variable blue #0060a8

# Each mark is drawn around the origin.  The later ones are hollow, so that none hides another.
variable series [subst {
    c2cuda {label c2cuda mark {circle r="5" fill="$blue"}}
    openmp {label "Hand-written OpenMP" mark {path d="M-5-5h10v10h-10z" stroke="#d55e00"}}
    polly {label Polly mark {path d="M0-5l5 9h-10z" stroke="#777"}}
}]

proc label {x y anchor text {extra ""}} {
    return [format {<text x="%.1f" y="%.1f" text-anchor="%s"%s>%s</text>} $x $y $anchor $extra $text]
}

proc line {x1 y1 x2 y2 colour} {
    return [format {<path d="M%.1f %.1fL%.1f %.1f" stroke="%s"/>} $x1 $y1 $x2 $y2 $colour]
}

proc mark {name x y} {
    variable series
    return [format {<g transform="translate(%.1f %.1f)" fill="none" stroke-width="1.5"><%s/></g>} \
                $x $y [dict get $series $name mark]]
}

# Return the powers of two that enclose 1 and every speed-up.
proc octaves {rows} {
    variable series
    set all [concat 1 {*}[lmap name [dict keys $series] {join [bench::column $rows $name]}]]
    return [list [expr {int(floor(log([tcl::mathfunc::min {*}$all]) / log(2)))}] \
                [expr {int(floor(log([tcl::mathfunc::max {*}$all]) / log(2))) + 1}]]
}

proc position {speed_up octaves} {
    variable left
    variable right
    lassign $octaves least most
    return [expr {$left + ($right - $left) * (log($speed_up) / log(2) - $least) / ($most - $least)}]
}

proc axis {octaves bottom} {
    variable top
    lassign $octaves least most
    for {set power $least} {$power <= $most} {incr power} {
        set x [position [expr {2.0 ** $power}] $octaves]
        lappend elements [line $x $top $x $bottom [expr {$power ? "#ddd" : "#222"}]] \
            [label $x [expr {$bottom + 16}] middle [format %.3g [expr {2.0 ** $power}]]]
    }
    return $elements
}

proc legend {rows} {
    variable left
    variable series
    set x [expr {$left + 5}]
    dict for {name look} $series {
        if {[join [bench::column $rows $name] ""] ne ""} {
            lappend elements [mark $name $x 44] [label [expr {$x + 10}] 48 start [dict get $look label]]
            incr x [expr {40 + 7 * [string length [dict get $look label]]}]
        }
    }
    return $elements
}

proc workload {name row octaves y} {
    variable left
    variable right
    variable blue
    variable series
    set elements [list [line $left $y $right $y #eee] \
                      [label [expr {$left - 12}] [expr {$y + 4}] end $name] \
                      [label [expr {$right + 44}] [expr {$y + 4}] end \
                           [bench::figure [dict get $row c2cuda]] " fill=\"$blue\""]]
    foreach name [dict keys $series] {
        if {[dict get $row $name] ne ""} {
            lappend elements [mark $name [position [dict get $row $name] $octaves] $y]
        }
    }
    return $elements
}

# ROWS are as for workload-table.  The greatest gain comes first.
proc draw {rows title} {
    variable left
    variable right
    variable top
    variable step
    set octaves [octaves $rows]
    set bottom [expr {$top + $step * [dict size $rows]}]
    set elements [list [label $left 22 start $title { font-size="14" font-weight="bold"}] \
                      {*}[legend $rows] {*}[axis $octaves $bottom]]
    set gains [lmap {name row} $rows {list $name [dict get $row c2cuda]}]
    set y [expr {$top + $step / 2}]
    foreach gain [lsort -real -decreasing -index 1 $gains] {
        set name [lindex $gain 0]
        lappend elements {*}[workload $name [dict get $rows $name] $octaves $y]
        incr y $step
    }
    set size "width=\"[expr {$right + 60}]\" height=\"[expr {$bottom + 28}]\""
    return [join [list \
        "<svg xmlns=\"http://www.w3.org/2000/svg\" $size font-family=\"sans-serif\" font-size=\"12\">" \
        "<rect $size fill=\"#fff\"/>" {*}$elements </svg> {}] \n]
}

}
