# The prober gives libcurl its certificates through OpenSSL. On a libcurl with another TLS library,
# no HTTPS site could be reached.
include(CheckCSourceRuns)
include(CMakePushCheckState)

pkg_check_modules(curl_version REQUIRED libcurl>=7.80)
if(NOT CMAKE_CROSSCOMPILING)
    cmake_push_check_state(RESET)
    set(CMAKE_REQUIRED_LIBRARIES PkgConfig::curl)
    set(CMAKE_REQUIRED_QUIET ON)
    check_c_source_runs([[
        #include <curl/curl.h>
        #include <string.h>
        int main(void)
        {
            const char *tls = curl_version_info(CURLVERSION_NOW)->ssl_version;
            return tls == NULL || strncmp(tls, "OpenSSL/", 8) != 0;
        }]] LIFEGUARD_CURL_HAS_OPENSSL)
    cmake_pop_check_state()
    if(NOT LIFEGUARD_CURL_HAS_OPENSSL)
        unset(LIFEGUARD_CURL_HAS_OPENSSL CACHE)
        message(FATAL_ERROR "This libcurl is not built on OpenSSL. "
                            "On Debian or Ubuntu, install libcurl4-openssl-dev.")
    endif()
endif()
