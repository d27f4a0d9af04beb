# Compiled here too, so that the warnings and clang-tidy cover them.
add_library(examples OBJECT
    ${PROJECT_SOURCE_DIR}/examples/quickstart.c
    ${PROJECT_SOURCE_DIR}/examples/design_test.c)
target_link_libraries(examples PRIVATE lifeguard PkgConfig::cmocka)

# A user's program is not built with our sanitizers, so it cannot load libraries that are.
if(NOT LIFEGUARD_SANITIZE)
    add_test(NAME install_examples
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/examples-test ${PROJECT_BINARY_DIR})
    add_test(NAME install_pool_alone COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pool-alone-test)
endif()
