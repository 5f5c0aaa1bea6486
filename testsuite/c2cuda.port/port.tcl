# Putting the functions of a port to use as their comments say, and comparing the answers.

set port_folder [file normalize [file dirname [info script]]]

# Return a dict for each function of the port TEXT: its name, the first and last line that it stands
# for (the last is empty for a loop), what declares it, and its call.
proc port-functions {text} {
    set pattern {/\* (?:Lines (\d+) to (\d+)|The [a-z]+ at line (\d+)) of [^:]*there:\n\n([^/]*;)\s+if\
                 \((\w+)(\([^;]*\)) !=\s+0\)\n\s+the original}
    return [lmap {- first last line declarations name arguments} [regexp -all -inline $pattern $text] {
        dict create name $name first $first$line last $last \
            declarations [regsub -all {\s+} $declarations " "] \
            call [regsub -all {\s+} $name$arguments " "]
    }]
}

proc port-has-names {call} {
    return [expr {![regexp {[( ]<[\w ]+>[,)]} $call]}]
}

# Return SOURCE with each of FUNCTIONS before the code that it stands for.  A call with an argument
# that the source has no name for is left out, and so is one for a line that starts no loop.
proc port-splice {source functions} {
    set lines [split $source \n]
    set top "typedef unsigned long uintptr_t; int log_call(const char *function, int status);"
    foreach function $functions {
        dict with function {}
        if {![port-has-names $call] ||
            ($last eq "" && ![regexp {^\s*(for|while|#pragma omp)\M} [lindex $lines $first-1]])} {
            continue
        }
        append top " [regsub -all {\mbool\M} $declarations _Bool]"
        set has_run "!log_call(\"$name\", $call)"
        if {$last eq ""} {
            lset lines $first-1 "if ($has_run) {} else [regsub {#pragma omp.*} [lindex $lines $first-1] {}]"
        } else {
            lset lines $first-1 "if ($has_run) goto after_$name;"
            lset lines $last-1 "after_$name:;"
        }
    }
    return "$top [join $lines \n]"
}

proc port-build {name folder command} {
    set result [c2cuda-exec $command {} $folder]
    return [c2cuda-check $name {[dict get $result status] == 0 && [dict get $result stderr] eq ""} $result]
}

# Return the words that link a program with CUDA's runtime, or with the stand-in for it.
proc port-cuda-libraries {} {
    global CC CUDA_INCLUDE GPUSIM_DIR port_folder port_cudart
    if {[c2cuda-have gpu]} {
        return [list -L$CUDA_INCLUDE/../lib64 -L$CUDA_INCLUDE/../lib -lcudart_static -lstdc++ -ldl -lrt]
    }
    if {![info exists port_cudart]} {
        set port_cudart [c2cuda-scratch cudart]/cudart.o
        port-build "port: the stand-in for cudart builds" . \
            [list {*}$CC -O -c -I$CUDA_INCLUDE $port_folder/cudart.c -o $port_cudart]
    }
    return [list $port_cudart $GPUSIM_DIR/libcuda.so.1 -lstdc++]
}

# Build the port in LANGUAGE, with FLAGS for its warnings, and with it the program LANGUAGE.
proc port-build-program {test folder stem language functions flags} {
    global CC NVCC port_folder
    set name "[dict get $test name] $language"
    set warnings [list -Wall -Wextra -Wshadow -Werror {*}$flags]
    if {$language eq "cuda"} {
        set compile [list $NVCC -arch=compute_75 --no-compress -allow-unsupported-compiler \
                         -fmad=false -Werror all-warnings -Xcompiler [join $warnings ,] \
                         $stem.port.cu]
        set libraries [port-cuda-libraries]
    } else {
        set compile [list {*}$CC -fopenmp -ffp-contract=off {*}$warnings $stem.port.c]
        set libraries -fopenmp
    }
    set path [dict get $test path]
    c2cuda-write-file $folder/$language.c [port-splice [c2cuda-read-file $path] $functions]
    dict set test path $language.c
    return [expr {
        [port-build "$name builds without warnings" $folder [concat $compile -O2 -c -o $language.o]] &&
        [port-build "$name can be called as it says" $folder \
             [concat $CC [c2cuda-plain-arguments $test -O1 $language] -I[file dirname $path] \
                  -Werror=incompatible-pointer-types -Werror=int-conversion \
                  $language.o $port_folder/log-calls.c $libraries -lm]]
    }]
}

# Port the program at PATH, and hold it against the plain build in both languages.  Return a dict of
# its folder and, for each language, of the port's text, what the program said on stderr, and for
# CUDA the simulator's log.
proc port-test {path {flags {}}} {
    global CC C2CUDA_PLUGIN
    set test [c2cuda-read-test $path]
    dict set test name "port [dict get $test name]"
    set folder [c2cuda-scratch [dict get $test name]]
    set stem [file rootname [file tail $path]]
    set outcome [dict create folder $folder]
    set result [c2cuda-exec [list {*}$CC -fplugin=$C2CUDA_PLUGIN -fplugin-arg-c2cuda-targets=opencl \
                                 -fplugin-arg-c2cuda-keep -O2 -S $path {*}[dict get $test options]] {} $folder]
    if {![c2cuda-check "[dict get $test name] compiles" {[dict get $result status] == 0} $result]} {
        return $outcome
    }
    set arguments [lindex [c2cuda-list-runs $test -O2 cpu] 0 0]
    foreach {language extension target} {openmp c cpu cuda cu cuda} {
        set name "[dict get $test name] $language"
        set text [c2cuda-read-file $folder/$stem.port.$extension]
        set functions [port-functions $text]
        dict set outcome $language [dict create text $text stderr "" log ""]
        if {![c2cuda-have-target $target]} {
            unsupported $name
            dict unset outcome $language
        } elseif {$functions eq ""} {
            c2cuda-check "$name says why it has no function" {[regexp {no\s+function,\s+since} $text]} $text
        } elseif {[port-build-program $test $folder $stem $language $functions $flags]} {
            if {![info exists expected]} {
                c2cuda-exec [concat $CC [c2cuda-plain-arguments $test -O1 plain]] {} $folder
                set expected [c2cuda-exec [list ./plain {*}$arguments] {} $folder]
            }
            c2cuda-write-file $folder/log ""
            set actual [c2cuda-exec [list ./$language {*}$arguments] \
                            [concat [c2cuda-target-variables $target] GPUSIM_LOG=log] $folder]
            c2cuda-check-answer $test $name $expected $actual
            dict set outcome $language stderr [dict get $actual stderr]
            dict set outcome $language log [c2cuda-read-file $folder/log]
        }
    }
    return $outcome
}

# Check that each function of a port is parallel and took some call, and that only the EXCUSED
# regions have none.  That list has a pattern for the language and a regexp for the reason of each.
# The UNNAMED functions have an argument that the source cannot name.
proc port-check-complete {name outcome {excused {}} {unnamed {}}} {
    foreach language {openmp cuda} {
        if {![dict exists $outcome $language]} {
            continue
        }
        dict with outcome $language {}
        set gaps [regexp -all -inline {no function, since [^*]*} [regsub -all {\s+} $text " "]]
        set wanted [lmap {which pattern} $excused {
            expr {[string match $which $language] ? $pattern : [continue]}
        }]
        c2cuda-check "port $name $language leaves out only what it must" \
            {[llength $gaps] == [llength $wanted] && [regexp [join $wanted .*] [join $gaps]]} $gaps
        foreach function [port-functions $text] {
            set own [dict get $function name]
            if {$own in $unnamed} {
                c2cuda-check "port $name $language has no name for an argument of $own" \
                    {![port-has-names [dict get $function call]]} $function
                continue
            }
            if {$language eq "openmp"} {
                set is_parallel [regexp "\nint ${own}\\((?:(?!\n\}).)*#pragma omp parallel for" $text]
            } else {
                set is_parallel [expr {[c2cuda-have gpu] ||
                                       [regexp "launch \\S*${own}_kernel\\S* grid \\S+ block (256|32)," $log]}]
            }
            c2cuda-check "port $name $language runs $own in parallel" \
                {$is_parallel && [string first "$own ran" $stderr] >= 0} $stderr
        }
    }
}
