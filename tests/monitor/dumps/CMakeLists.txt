foreach(test cases command input jvm rules)
    lifeguard_test(${test} SOURCES findings.c LIBRARIES dumps)
endforeach()
