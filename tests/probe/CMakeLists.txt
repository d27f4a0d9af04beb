pkg_check_modules(openssl REQUIRED IMPORTED_TARGET libssl libcrypto)

add_library(probe_fixture STATIC fixture.c pages.c tls_site.c)
target_link_libraries(probe_fixture PUBLIC probe test_support PkgConfig::openssl)

foreach(test checkpoint command engine faults guard list proxy rounds url)
    lifeguard_test(${test} LIBRARIES probe_fixture)
endforeach()

foreach(reader history reply_head url_list)
    lifeguard_fuzzer(${reader} LIBRARIES probe base
                     SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${reader}
                     RUNS 4000)
endforeach()
target_include_directories(fuzz_reply_head PRIVATE ${PROJECT_SOURCE_DIR}/probe)
