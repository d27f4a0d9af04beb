# What both agents need to read a method's code.
add_library(bytecode STATIC body.c bytes.c code.c constants.c keep_alive.c loops.c spins.c)
target_include_directories(bytecode PUBLIC ..)
