lifeguard_test(playback SOURCES pages.c LIBRARIES web_report)
lifeguard_test(report SOURCES pages.c)
lifeguard_test(lessons SOURCES pages.c student.c LIBRARIES web_workshop check)
lifeguard_test(server SOURCES pages.c student.c LIBRARIES web_workshop)
lifeguard_test(browser SOURCES browser.c pages.c)
lifeguard_fuzzer(workshop LIBRARIES web_workshop web_report RUNS 3000
                 SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/requests)
