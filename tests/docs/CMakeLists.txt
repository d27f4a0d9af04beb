# The commands' own tests cover them under the sanitizers.
if(NOT LIFEGUARD_SANITIZE)
    add_test(NAME docs_commands
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/commands-test ${PROJECT_BINARY_DIR})
    add_test(NAME docs_links COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/links-test)
    set_tests_properties(docs_commands PROPERTIES TIMEOUT 300 COST 10)
endif()
