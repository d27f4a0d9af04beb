# A project whose libcurl is the one on GnuTLS, which must not get past the prober's check.
cmake_minimum_required(VERSION 3.20)
project(gnutls C)
find_package(PkgConfig REQUIRED)
add_library(PkgConfig::curl INTERFACE IMPORTED)
target_link_libraries(PkgConfig::curl INTERFACE ${CURL_ON_GNUTLS})
include(../../../probe/CheckCurl.cmake)
