cmake_minimum_required(VERSION 3.20)
project(hello C CXX)
add_executable(hello hello.c)
