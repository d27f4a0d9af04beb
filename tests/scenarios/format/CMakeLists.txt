lifeguard_test(loader LIBRARIES scenario_format)
lifeguard_test(schema LIBRARIES scenario_format)
