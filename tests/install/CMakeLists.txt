# Compiled here too, so that the warnings and clang-tidy cover them.
add_library(examples OBJECT
    ${PROJECT_SOURCE_DIR}/examples/quickstart.c
    ${PROJECT_SOURCE_DIR}/examples/design_test.c)
target_link_libraries(examples PRIVATE lifeguard PkgConfig::cmocka)

# A user's program is not built with our sanitizers, so it cannot load libraries that are.
if(NOT LIFEGUARD_SANITIZE)
    add_test(NAME install_examples
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/examples-test ${PROJECT_BINARY_DIR})
    add_test(NAME install_manual
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual-test ${PROJECT_BINARY_DIR})
    add_test(NAME install_package
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package-test ${PROJECT_BINARY_DIR})
    set_tests_properties(install_package PROPERTIES SKIP_RETURN_CODE 77)
    # Each install rewrites the build folder's list of installed files.
    set_tests_properties(install_examples install_manual install_package
                         PROPERTIES RESOURCE_LOCK install)
    add_test(NAME install_pool_alone COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pool-alone-test)
endif()
