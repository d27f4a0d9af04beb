# The distribution's libraries. The pool needs none of them.

find_package(PkgConfig REQUIRED)
pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0>=2.72)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(event REQUIRED IMPORTED_TARGET libevent libevent_pthreads)
pkg_check_modules(z3 REQUIRED IMPORTED_TARGET z3)
pkg_check_modules(ncurses REQUIRED IMPORTED_TARGET ncursesw)
pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)
pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)

target_compile_definitions(PkgConfig::glib INTERFACE
    GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72 GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72)

# For executables only: in a shared library jemalloc breaks dlopen. Sanitizers bring their own
# allocator, and the linker drops a library whose symbols libc also has unless told not to.
add_library(allocator INTERFACE)
if(NOT LIFEGUARD_SANITIZE)
    target_link_libraries(allocator INTERFACE
        -Wl,--push-state,--no-as-needed PkgConfig::jemalloc -Wl,--pop-state)
endif()
