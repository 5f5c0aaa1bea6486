# What doc/examples/heat leaves out of the CMake package.
cmake_minimum_required(VERSION 3.13)
project(package C)

function(expect_with_compiler compiler wanted)
  set(CMAKE_C_COMPILER ${compiler})
  find_package(c2cuda QUIET ${ARGN})
  if(c2cuda_FOUND AND NOT wanted OR wanted AND NOT c2cuda_FOUND)
    message(FATAL_ERROR "With ${compiler} and '${ARGN}', c2cuda_FOUND is ${c2cuda_FOUND}")
  endif()
endfunction()
expect_with_compiler(false FALSE)
expect_with_compiler(false TRUE COMPONENTS runtime)
expect_with_compiler(${CMAKE_C_COMPILER} FALSE 999)
find_package(c2cuda 0.1 REQUIRED)

file(WRITE ${CMAKE_BINARY_DIR}/loaded.c "int loaded = __C2CUDA__;\n")
add_library(loaded OBJECT ${CMAKE_BINARY_DIR}/loaded.c)
target_link_libraries(loaded PRIVATE c2cuda::plugin)

add_executable(scale ../scale.c)
target_link_libraries(scale PRIVATE c2cuda::runtime)
c2cuda_enable(scale targets=cpu,opencl keep=${CMAKE_BINARY_DIR})
