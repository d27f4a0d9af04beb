pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(gio REQUIRED IMPORTED_TARGET gio-2.0)

# The tests' own code need not be fast, and compiles in two thirds of the time like this.
add_compile_options($<$<CONFIG:RelWithLines>:-O1>)

add_library(test_support STATIC
    support/command.c support/jdk.c support/scratch.c support/signalling.c support/test.c)
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC
    SOURCE_DIR="${PROJECT_SOURCE_DIR}" LIFEGUARD_COMMAND="${PROJECT_BINARY_DIR}/lifeguard")
target_compile_definitions(test_support PRIVATE SANITIZERS="${LIFEGUARD_SANITIZE}")
target_link_libraries(test_support PUBLIC base PkgConfig::cmocka PkgConfig::gio)
lifeguard_precompile(test_support)

# GLib's slice allocator hides allocations from the sanitizers.
set(environment G_SLICE=always-malloc
    "TSAN_OPTIONS=halt_on_error=1 suppressions='${CMAKE_CURRENT_SOURCE_DIR}/tsan.supp'")

# lifeguard_test(NAME [SOURCES more...] [LIBRARIES ...])
# Builds NAME_test.c as the test FOLDER_NAME. Give a long one a COST, so that CTest starts it first.
function(lifeguard_test name)
    cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
    set(test ${folder}_${name})
    add_executable(${test}_test ${name}_test.c ${arg_SOURCES})
    target_link_libraries(${test}_test PRIVATE test_support ${arg_LIBRARIES})
    set_target_properties(${test}_test PROPERTIES LIFEGUARD_IS_TEST ON)
    if(NOT arg_SOURCES MATCHES "\\.cpp")
        lifeguard_precompile(${test}_test)
    endif()
    add_test(NAME ${test} COMMAND ${test}_test)
    set_tests_properties(${test} PROPERTIES
        TIMEOUT 180 ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
endfunction()

# lifeguard_fuzzer(NAME LIBRARIES ... [SEEDS folders...] [RUNS N])
# Builds NAME_fuzz.c. With clang and a sanitizer it becomes the libFuzzer program fuzz_NAME, which
# CTest runs briefly from a fixed seed. LIBRARIES are our own, and are instrumented for coverage.
function(lifeguard_fuzzer name)
    cmake_parse_arguments(arg "" "RUNS" "LIBRARIES;SEEDS" ${ARGN})
    if(NOT (LIFEGUARD_SANITIZE MATCHES address AND CMAKE_C_COMPILER_ID MATCHES Clang))
        add_library(fuzz_${name} OBJECT ${name}_fuzz.c)
        target_link_libraries(fuzz_${name} PRIVATE test_support ${arg_LIBRARIES})
        return()
    endif()
    add_executable(fuzz_${name} ${name}_fuzz.c)
    target_link_libraries(fuzz_${name} PRIVATE test_support ${arg_LIBRARIES} -fsanitize=fuzzer)
    foreach(target fuzz_${name} ${arg_LIBRARIES})
        target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
    endforeach()
    if(NOT arg_RUNS)
        set(arg_RUNS 10000)
    endif()
    # libFuzzer writes what it finds into the first folder, which must not be among the sources.
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name}-corpus)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} -seed=1 -runs=${arg_RUNS} -max_len=8192
             -timeout=20 -rss_limit_mb=1024 ${name}-corpus ${arg_SEEDS})
    set_tests_properties(fuzz_${name} PROPERTIES TIMEOUT 180 ENVIRONMENT "${environment}")
endfunction()

foreach(folder base pool monitor
               probe probe/fleet
               scenarios/format scenarios/model scenarios/run scenarios/simulate
               check check/studies diagnose diagnose/record web
               cli docs install)
    add_subdirectory(${folder})
endforeach()
