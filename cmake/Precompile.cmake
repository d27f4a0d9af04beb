# Reading GLib's headers is a third of the time that a small file takes to compile, so they are
# read once for all. This hides a missing #include, which scripts/lint and clang builds still find.

include(CMakeDependentOption)
# Where a target's flags do not fit the precompiled header, GCC reads the text and clang stops.
# ccache would cache nothing that uses one.
cmake_dependent_option(LIFEGUARD_PRECOMPILE "Precompile the common headers" ON
    "CMAKE_C_COMPILER_ID STREQUAL GNU;NOT CMAKE_C_COMPILER_LAUNCHER MATCHES ccache" OFF)

if(LIFEGUARD_PRECOMPILE)
    set(CMAKE_PCH_WARN_INVALID OFF)
    file(CONFIGURE OUTPUT common_headers.c CONTENT "")
    add_library(common_headers OBJECT ${PROJECT_BINARY_DIR}/common_headers.c)
    target_link_libraries(common_headers PRIVATE PkgConfig::glib PkgConfig::jansson)
    target_precompile_headers(common_headers PRIVATE
        <errno.h> <glib.h> <inttypes.h> <jansson.h> <math.h> <pthread.h> <signal.h> <stdio.h>
        <string.h> <unistd.h>)
endif()

# lifeguard_precompile(TARGET): TARGET, which must be all C and link base, uses the precompiled headers.
function(lifeguard_precompile target)
    if(LIFEGUARD_PRECOMPILE)
        target_precompile_headers(${target} REUSE_FROM common_headers)
        # A program would get -fPIE, which does not fit a header that was compiled for libraries.
        target_compile_options(${target} PRIVATE -fPIC)
    endif()
endfunction()
