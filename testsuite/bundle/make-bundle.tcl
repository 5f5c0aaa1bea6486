# Usage, in the build folder: expect make-bundle.tcl FOLDER
#
# Fills FOLDER with the execution tests that can use CUDA, and all that they need to run elsewhere.

source testsuite/site.exp
source $C2CUDA_SOURCE/testsuite/lib/system.exp
source $C2CUDA_SOURCE/testsuite/lib/directives.exp

set level -O2
set size_limit_kb [expr {50 * 1000}]

# The programs use the bundle's C library, since the other machine's may be older.  The loader's
# path is relative, so they run only from the bundle's top folder.  RPATH, unlike RUNPATH, also
# serves the libraries that they load, among them the NVIDIA driver.
set link_flags {
    -s -Wl,--dynamic-linker=lib/ld-linux-x86-64.so.2 -Wl,--disable-new-dtags,-rpath,$ORIGIN/../lib
}
set system_libraries {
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

proc copy-libraries {bundle} {
    global CC C2CUDA_BUILD system_libraries
    run strip --strip-debug -o $bundle/lib/libc2cuda.so.1 $C2CUDA_BUILD/.libs/libc2cuda.so.1
    foreach library $system_libraries {
        run cp -L [run {*}$CC -print-file-name=$library] $bundle/lib
    }
}

proc suits-a-gpu {test} {
    global level
    dict with test {}
    return [expr {$action eq "run" && "cuda" in $targets && $level in $levels &&
                  "simulator" ni $requirements}]
}

# Build TEST both ways, and return its lines of the list that run.sh reads.
proc add-test {bundle test} {
    global CC NVCC C2CUDA_PLUGIN level link_flags
    set name [string map {c2cuda. "" / -} [file rootname [dict get $test name]]]
    puts "  CCLD     $name"
    run {*}$CC {*}[c2cuda-plain-arguments $test $level $bundle/bin/$name.plain] {*}$link_flags
    run {*}$CC -fplugin=$C2CUDA_PLUGIN -fplugin-arg-c2cuda-nvcc=$NVCC \
        {*}[c2cuda-build-arguments $test $level $bundle/bin/$name] {*}$link_flags

    set names [open $bundle/bin/$name.regrouped w]
    puts $names [join [dict get $test regrouped]]
    close $names

    set place [expr {[llength [c2cuda-select $test parallel $level cuda]] > 0 ? "cuda" : "any"}]
    return [lmap run [c2cuda-list-runs $test $level cuda] {
        join [list $name $place [dict get $test status] {*}[lmap words $run {join $words}]] |
    }]
}

proc make-bundle {bundle} {
    global C2CUDA_SOURCE size_limit_kb
    file delete -force $bundle
    file mkdir $bundle/bin $bundle/lib
    copy-libraries $bundle
    run install -m 755 $C2CUDA_SOURCE/testsuite/bundle/run.sh $bundle

    set lines {}
    set paths [glob -directory $C2CUDA_SOURCE/testsuite c2cuda.{cases,passes,workloads}/*.c]
    foreach path [lsort $paths] {
        set test [c2cuda-read-test $path]
        if {[suits-a-gpu $test]} {
            lappend lines {*}[add-test $bundle $test]
        }
    }
    c2cuda-write-file $bundle/runs [join $lines \n]\n

    regexp {^\d+} [run du -sk $bundle] size_kb
    if {$size_kb > $size_limit_kb} {
        error "$bundle takes $size_kb kB, over the limit of $size_limit_kb"
    }
    puts "$bundle takes $size_kb kB.  Copy it to a machine with a GPU, and start its run.sh."
}

if {$NVCC eq ""} {
    puts stderr "The GPU bundle needs nvcc, and configure found none."
    exit 1
}
if {[catch {make-bundle [lindex $argv 0]} message]} {
    puts stderr $message
    exit 1
}
