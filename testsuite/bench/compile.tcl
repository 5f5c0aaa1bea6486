# Usage, in the build folder: expect -- compile.tcl [PATTERN [COUNT...]]
#
# Times the compiler on long and deep regions whose names match PATTERN, with COUNT nests each.
# It needs GNU time.  doc/limits.md has the method.

source testsuite/site.exp
source $C2CUDA_SOURCE/testsuite/lib/system.exp
source $C2CUDA_SOURCE/testsuite/lib/large.exp

set long_regions {
    maps            {kinds map}
    stencils-1d     {kinds stencil storage global bounds constant}
    stencils-2d     {kinds stencil2}
    own-pointers    {kinds map2 arrays own}
    own-bounds      {kinds map arrays own bounds own storage global}
    mixed-in-time   {kinds {map stencil sum map2 stencil2 sum2 row-sum} steps 2}
}
set deep_regions {
    deep-constant   {bounds constant}
    deep-variable   {bounds variable imperfect 1}
    deep-triangular {bounds triangular imperfect 1}
}

proc succeed {command variables} {
    global folder
    set result [c2cuda-exec $command $variables $folder]
    if {[dict get $result status] != 0} {
        puts stderr "$command failed: [dict get $result stderr]"
        exit 1
    }
    return $result
}

# Print the row for SOURCE.  Its answer is held against that of a plain build at -O0.
proc measure {name count source} {
    global CC C2CUDA_PLUGIN folder
    c2cuda-write-file $folder/large.c $source
    set result [succeed [list time -f {%e %M} -o cost {*}$CC -O2 -fplugin=$C2CUDA_PLUGIN \
                             -fopt-info-loop-optimized large.c] LC_ALL=C]
    lassign [c2cuda-read-file $folder/cost] seconds kilobytes
    succeed [list {*}$CC large.c -o plain] {}
    if {[dict get [succeed ./a.out C2CUDA_TARGET=cpu] stdout] ne [dict get [succeed ./plain {}] stdout]} {
        puts stderr "$name gives a wrong answer"
        exit 1
    }
    puts [format "| %s | %d | %d | %.1f | %d |" $name $count \
              [regexp -all {loop over 'i\d*' runs in parallel} [dict get $result stderr]] \
              $seconds [expr {$kilobytes / 1024}]]
}

set folder [file normalize testsuite/results/bench-compile]
file mkdir $folder
set counts [lassign $argv pattern]
set pattern [expr {$pattern eq "" ? "*" : $pattern}]
puts "| Region | Nests, or depth | Parallel | Seconds | Peak MiB |\n|---|--:|--:|--:|--:|"
dict for {name spec} [dict filter $long_regions key $pattern] {
    foreach count [expr {$counts eq "" ? {25 50 100 200 400 5000} : $counts}] {
        measure $name $count [large::long $count $spec]
    }
}
dict for {name spec} [dict filter $deep_regions key $pattern] {
    measure $name 40 [large::deep 40 $spec]
}
