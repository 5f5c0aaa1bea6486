# Usage, in the build folder: expect make-bundle.tcl FOLDER PART...
#
# Fills FOLDER with the PARTs of the GPU bundle, of "tests" and "benchmarks".

source testsuite/site.exp
source $C2CUDA_SOURCE/testsuite/bundle/bundle.tcl

if {$NVCC eq "" || $CUDA_INCLUDE eq ""} {
    puts stderr "The GPU bundle needs nvcc and cuda.h, and configure did not find both."
    exit 1
}
set parts [lassign $argv folder]
try {
    bundle::start $folder
    foreach part $parts {
        bundle::add-$part
    }
    puts "$folder takes [bundle::size-kb] kB."
} on error {message} {
    puts stderr $message
    exit 1
}
