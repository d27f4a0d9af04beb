# It is long and all but single-threaded.
if(NOT LIFEGUARD_SANITIZE STREQUAL "thread")
    lifeguard_test(tune LIBRARIES simulate_fixture studies)
endif()
