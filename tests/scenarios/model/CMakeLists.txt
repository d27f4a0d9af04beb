lifeguard_test(rules LIBRARIES scenario_model)
