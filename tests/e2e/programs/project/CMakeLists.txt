cmake_minimum_required(VERSION 3.16)
project(squares C CXX)

include(CheckIPOSupported)
check_ipo_supported()
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)

add_library(square SHARED square.c)
add_library(sum STATIC sum.c)
add_executable(program main.cpp)
target_link_libraries(program sum square)
