# What faults.exp, callers.exp and sanitizers.exp share.

namespace eval programs {

variable source $::C2CUDA_SOURCE/testsuite/runtime
variable flags [list -O2 -Wall -Wextra -Wno-unknown-pragmas -Werror -I$::C2CUDA_SOURCE]

# Run the compiler in FOLDER, and return whether it succeeds.
proc compile {name folder args} {
    variable flags
    set result [c2cuda-exec [list {*}$::CC {*}$flags {*}$args] {} $folder]
    return [c2cuda-check "$name builds" {[dict get $result status] == 0} $result]
}

# Return the path of NAME.c as the plugin compiles it.  The first suite to ask makes it for all.
proc object {name} {
    variable source
    variable flags
    set path [file join [expr {[info exists ::C2CUDA_CLAIMS] ? $::C2CUDA_CLAIMS : [pwd]}] $name.o]
    set result [c2cuda-exec [list flock $path.lock sh -c {test -f "$0" || "$@" -o "$0"} $path {*}$::CC \
                                 {*}$flags {*}[c2cuda-plugin-flags] -fPIC -c $source/$name.c]]
    c2cuda-check "$name.c compiles" {[dict get $result status] == 0} $result
    return $path
}

# Run COMMAND in FOLDER, as c2cuda-exec does but with fewer processes and no limit on its time.  Add
# the "reasons" of its profile and of its children's, their calls by target, and the functions that
# the simulator or the shim logs as "failed" or "called".
proc run {command variables folder} {
    file delete -- {*}[glob -nocomplain $folder/profile.json*] $folder/log $folder/stdout $folder/stderr
    set variables [list C2CUDA_PROFILE=profile.json GPUSIM_LOG=log SHIM_LOG=log {*}$variables]
    set status [catch {
        exec env -C $folder {*}$variables {*}$command </dev/null \
            >$folder/stdout 2>$folder/stderr
    } - options]
    set result [dict create status [expr {$status ? [dict get $options -errorcode] : 0}] \
                    command [concat $variables $command] reasons {} failed {} called {} \
                    cuda 0 opencl 0 cpu 0 serial 0 parallel_launches 0]
    foreach stream {stdout stderr} {
        dict set result $stream [c2cuda-read-file $folder/$stream]
    }
    foreach path [glob -nocomplain $folder/profile.json*] {
        add-profile result [c2cuda-parse-json [c2cuda-read-file $path]]
    }
    if {[file exists $folder/log]} {
        foreach {- verb name} [regexp -all -inline -line {^(fail|call) (\w+)} [c2cuda-read-file $folder/log]] {
            dict lappend result ${verb}ed $name
        }
    }
    return $result
}

proc add-profile {result_name profile} {
    upvar $result_name result
    if {[dict exists $profile reason]} {
        dict lappend result reasons [dict get $profile reason]
    }
    foreach region [dict get $profile regions] {
        dict lappend result reasons {*}[dict get $region reasons]
        dict incr result parallel_launches [dict get $region parallel_launches]
        dict for {target count} [dict get $region calls] {
            dict incr result $target $count
        }
    }
}

}
