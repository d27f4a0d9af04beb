lifeguard_test(check)
lifeguard_test(main)
lifeguard_test(output)
