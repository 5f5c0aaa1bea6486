cmake_minimum_required(VERSION 3.13)
project(heat C)

add_library(plate SHARED plate.c)
add_executable(heat heat.c)
target_link_libraries(heat PRIVATE plate)

find_package(c2cuda QUIET)
if(c2cuda_FOUND)
  c2cuda_enable(plate)
endif()
