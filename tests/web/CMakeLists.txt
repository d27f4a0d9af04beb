lifeguard_test(playback SOURCES pages.c LIBRARIES web_report)
lifeguard_test(report SOURCES pages.c)
lifeguard_test(lessons SOURCES pages.c student.c LIBRARIES web_workshop check)
lifeguard_test(server SOURCES pages.c student.c LIBRARIES web_workshop)
lifeguard_test(own_design SOURCES pages.c student.c LIBRARIES web_workshop check)
add_library(test_browser OBJECT browser.c chromium.c firefox.c pages.c visit.c)
target_link_libraries(test_browser PRIVATE test_support)
lifeguard_test(browser LIBRARIES test_browser)
add_test(NAME web_firefox COMMAND web_browser_test firefox)
set_tests_properties(web_firefox PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
lifeguard_test(conclusions LIBRARIES test_browser)
# Under a sanitizer on a busy machine, these take several times their usual time.
set_tests_properties(web_browser web_conclusions web_firefox PROPERTIES TIMEOUT 400 COST 10)
lifeguard_fuzzer(workshop LIBRARIES web_workshop web_report RUNS 3000
                 SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/requests)
lifeguard_fuzzer(design LIBRARIES web_workshop web_report RUNS 2000
                 SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/designs)
