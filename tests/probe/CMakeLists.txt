pkg_check_modules(openssl REQUIRED IMPORTED_TARGET libssl libcrypto)

add_library(probe_fixture STATIC fixture.c pages.c tls_site.c)
target_link_libraries(probe_fixture PUBLIC probe test_support PkgConfig::openssl)

foreach(test command engine faults guard list rounds url)
    lifeguard_test(${test} LIBRARIES probe_fixture)
endforeach()
