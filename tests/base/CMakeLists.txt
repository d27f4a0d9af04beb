lifeguard_test(output_file)
lifeguard_test(progress)
lifeguard_test(stop_signal)
lifeguard_test(text)
