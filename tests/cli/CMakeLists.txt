lifeguard_test(check)
lifeguard_test(main)
