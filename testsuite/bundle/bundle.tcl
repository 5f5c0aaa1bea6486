# Building the GPU bundle: programs, and all that they need to run elsewhere.  It needs site.exp.

source $C2CUDA_SOURCE/testsuite/lib/system.exp
source $C2CUDA_SOURCE/testsuite/lib/directives.exp
source $C2CUDA_SOURCE/testsuite/bench/workloads.tcl

namespace eval bundle {

variable folder
variable testsuite $::C2CUDA_SOURCE/testsuite
variable level -O2
variable size_limit_kb [expr {50 * 1000}]

# The programs use the bundle's C library, since the other machine's may be older.  The loader's
# path is relative, so they run only from the bundle's top folder.  RPATH, unlike RUNPATH, also
# serves the libraries that they load, among them the NVIDIA driver.
variable link_flags {
    -s -Wl,--dynamic-linker=lib/ld-linux-x86-64.so.2 -Wl,--disable-new-dtags,-rpath,$ORIGIN/../lib
}
variable system_libraries {
    ld-linux-x86-64.so.2 libc.so.6 libm.so.6 libdl.so.2 libpthread.so.0 librt.so.1
    libgcc_s.so.1 libgomp.so.1
}

proc run {args} {
    set result [c2cuda-exec $args]
    if {[dict get $result status] != 0} {
        error "[join $args] failed:\n[dict get $result stderr]"
    }
    return [string trim [dict get $result stdout]]
}

proc append-line {name line} {
    variable folder
    set channel [open $folder/$name a]
    puts $channel $line
    close $channel
}

proc copy-script {name} {
    variable folder
    variable testsuite
    run install -m 755 $testsuite/bundle/$name $folder
}

# Make PATH the bundle, with the libraries and no programs yet.
proc start {path} {
    variable folder [file normalize $path]
    variable system_libraries
    file delete -force $folder
    file mkdir $folder/bin $folder/lib $folder/gpusim
    run strip --strip-debug -o $folder/lib/libc2cuda.so.1 $::C2CUDA_BUILD/.libs/libc2cuda.so.1
    run strip --strip-debug -o $folder/gpusim/libcuda.so.1 $::GPUSIM_DIR/libcuda.so.1
    foreach library $system_libraries {
        run cp -L [run {*}$::CC -print-file-name=$library] $folder/lib
    }
    copy-script same-answer.awk
}

proc size-kb {} {
    variable folder
    variable size_limit_kb
    regexp {^\d+} [run du -sk $folder] size_kb
    if {$size_kb > $size_limit_kb} {
        error "$folder takes $size_kb kB, over the limit of $size_limit_kb"
    }
    return $size_kb
}

proc link {args} {
    variable link_flags
    run {*}$::CC {*}$args {*}$link_flags
}

proc link-with-plugin {args} {
    link -fplugin=$::C2CUDA_PLUGIN -fplugin-arg-c2cuda-nvcc=$::NVCC {*}$args
}

proc suits-a-gpu {test} {
    variable level
    dict with test {}
    return [expr {$action eq "run" && "cuda" in $targets && $level in $levels &&
                  "simulator" ni $requirements}]
}

# Build TEST both ways, and add its lines to the list that run.sh reads.
proc add-test {test} {
    variable folder
    variable level
    set name [string map {c2cuda. "" / -} [file rootname [dict get $test name]]]
    puts "  CCLD     $name"
    link {*}[c2cuda-plain-arguments $test $level $folder/bin/$name.plain]
    link-with-plugin {*}[c2cuda-build-arguments $test $level $folder/bin/$name]
    append-line bin/$name.regrouped [join [dict get $test regrouped]]

    set place [expr {[llength [c2cuda-select $test parallel $level cuda]] > 0 ? "cuda" : "any"}]
    foreach run [c2cuda-list-runs $test $level cuda] {
        append-line runs \
            [join [list $name $place [dict get $test status] {*}[lmap words $run {join $words}]] |]
    }
}

proc add-tests {} {
    variable testsuite
    copy-script run.sh
    foreach path [lsort [glob -directory $testsuite c2cuda.{cases,gpu,passes,workloads}/*.c]] {
        set test [c2cuda-read-test $path]
        if {[suits-a-gpu $test]} {
            add-test $test
        }
    }
}

# Return a list of a kernel, an architecture, registers and spilled bytes for each entry of LOG,
# which "ptxas -v" printed.
proc read-resources {log} {
    set entries {}
    foreach line [split $log \n] {
        if {[regexp {Compiling entry function '(\w+)' for '(\w+)'} $line - kernel architecture]} {
            lappend entries [list $kernel $architecture 0 0]
        } elseif {[regexp {Used (\d+) registers} $line - registers]} {
            lset entries end 2 $registers
        } elseif {[regexp {(\d+) bytes spill stores} $line - bytes] && $entries ne ""} {
            lset entries end 3 [expr {[lindex $entries end 3] + $bytes}]
        }
    }
    return $entries
}

proc benchmark-arguments {workload output} {
    variable folder
    variable testsuite
    variable level
    return [list $level -include $testsuite/bench/repeat.h $testsuite/c2cuda.workloads/$workload.c \
                -o $folder/bin/$output -lm]
}

# Build WORKLOAD with the plugin and FLAGS.  Return what read-resources does, and keep that too.
proc add-mapped {workload {flags {}}} {
    variable folder
    # The plugin reads the log too, and may run nvcc again.
    c2cuda-write-file $folder/nvcc [string map [list NVCC $::NVCC] {#!/bin/sh
        'NVCC' -Xptxas -v "$@" 2>"$0.log"
        status=$?
        cat "$0.log" >&2
        exit $status
    }]
    file attributes $folder/nvcc -permissions +x
    link -fplugin=$::C2CUDA_PLUGIN -fplugin-arg-c2cuda-nvcc=$folder/nvcc {*}$flags \
        {*}[benchmark-arguments $workload bench-$workload]
    set resources [read-resources [c2cuda-read-file $folder/nvcc.log]]
    file delete $folder/nvcc $folder/nvcc.log
    append-line bin/bench-$workload.resources [join $resources \n]
    return $resources
}

# Add what WORKLOAD is held against, and its line of the list that bench.sh reads.
proc add-baselines {workload} {
    set facts [dict get $::workloads $workload]
    link {*}[benchmark-arguments $workload bench-$workload.plain]
    link-with-plugin -fplugin-arg-c2cuda-gpu-mapping=plain \
        {*}[benchmark-arguments $workload bench-$workload.simple]
    set facts [dict merge [list streamed [dict get $facts bytes]] $facts]
    append-line workloads \
        [join [list $workload {*}[lmap key {sizes inputs outputs streamed} {dict get $facts $key}]] |]
}

# Build the triple loop on TYPE, as written or with its multiplies and adds FUSED.
proc add-product {type fused} {
    variable folder
    variable testsuite
    variable level
    set name product-$type[expr {$fused ? "-fused" : ""}]
    link-with-plugin $level {*}[expr {$fused ? "-mfma -ffp-contract=fast" : ""}] -DREAL=$type \
        -include $testsuite/bench/observe.h $testsuite/bench/product.c -o $folder/bin/$name -lm
    append-line products "$name $type [expr {$fused ? "yes" : "no"}]"
}

proc add-bench-script {} {
    variable folder
    variable testsuite
    variable level
    copy-script bench.sh
    link $level -I$::CUDA_INCLUDE $testsuite/bench/gpu-limits.c $::GPUSIM_DIR/libcuda.so.1 -ldl \
        -o $folder/bin/gpu-limits
}

proc add-benchmarks {} {
    add-bench-script
    foreach workload [dict keys $::workloads] {
        puts "  CCLD     bench-$workload"
        add-mapped $workload
        add-baselines $workload
    }
    foreach type {float double} {
        add-product $type 0
        add-product $type 1
    }
}

}
