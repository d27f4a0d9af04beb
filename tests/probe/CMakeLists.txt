pkg_check_modules(openssl REQUIRED IMPORTED_TARGET libssl libcrypto)

add_library(probe_fixture STATIC fixture.c loopback.c pages.c stored.c tls_site.c)
target_link_libraries(probe_fixture PUBLIC probe test_support PkgConfig::openssl)

foreach(test checkpoint command engine faults guard history list proxy rounds secrets url)
    lifeguard_test(${test} LIBRARIES probe_fixture)
endforeach()

foreach(reader history reply_head url_list)
    lifeguard_fuzzer(${reader} LIBRARIES probe base
                     SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${reader}
                     RUNS 4000)
endforeach()
target_include_directories(fuzz_reply_head PRIVATE ${PROJECT_SOURCE_DIR}/probe)

# Debian's git brings this library with it.
find_library(CURL_ON_GNUTLS libcurl-gnutls.so.4)
if(CURL_ON_GNUTLS)
    add_test(NAME probe_gnutls
             COMMAND ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_SOURCE_DIR}/gnutls -B gnutls
                     -G ${CMAKE_GENERATOR} -DCURL_ON_GNUTLS=${CURL_ON_GNUTLS})
    set_tests_properties(probe_gnutls PROPERTIES PASS_REGULAR_EXPRESSION "not built on OpenSSL")
endif()
