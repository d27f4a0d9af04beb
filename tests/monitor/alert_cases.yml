# For `promtool test rules`: the alerts that take minutes, or that no scenario sets off.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 30s

tests:
  - name: a stuck JVM pool is suspected, and a busy one is not
    interval: 30s
    input_series:
      - {series: 'executor_queued_tasks{name="stuck"}', values: 5x20}
      - {series: 'executor_active_threads{name="stuck"}', values: 5x20}
      - {series: 'executor_pool_size_threads{name="stuck"}', values: 5x20}
      - {series: 'executor_completed_tasks_total{name="stuck"}', values: 7x20}
      - {series: 'executor_queued_tasks{name="busy"}', values: 5x20}
      - {series: 'executor_active_threads{name="busy"}', values: 5x20}
      - {series: 'executor_pool_size_threads{name="busy"}', values: 5x20}
      - {series: 'executor_completed_tasks_total{name="busy"}', values: 0+1x20}
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="ThreadPoolNoProgress", name="stuck"}', value: 1}

  - name: a deadlock in a pool sets off one alert, and one outside sets off another
    interval: 30s
    input_series:
      - {series: 'lifeguard_process_deadlocked{instance="a"}', values: 0 1x20}
      - {series: 'lifeguard_deadlocked{instance="a", name="p"}', values: 0 1x20}
      - {series: 'lifeguard_deadlocks_total{instance="a", name="p"}', values: 0 1x20}
      - {series: 'lifeguard_oldest_queued_seconds{instance="a", name="p"}', values: 0+30x20}
      - {series: 'lifeguard_process_deadlocked{instance="b"}', values: 0 1x20}
      - {series: 'lifeguard_deadlocked{instance="b", name="p"}', values: 0x20}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="ThreadPoolStarvation", instance="a"}', value: 1}
          - {labels: '{alertname="DeadlockOutsidePools", instance="b"}', value: 1}

  - name: each warning fires for the bad series alone
    interval: 30s
    input_series:
      - {series: 'lifeguard_deadlocks_total{name="bad"}', values: 0 1x20}
      - {series: 'lifeguard_deadlocks_total{name="good"}', values: 0x20}
      - {series: 'lifeguard_ready_tasks{name="bad"}', values: 90x20}
      - {series: 'executor_queue_remaining_tasks{name="bad"}', values: 10x20}
      - {series: 'lifeguard_ready_tasks{name="good"}', values: 0x20}
      - {series: 'executor_queue_remaining_tasks{name="good"}', values: 0x20}
      - {series: 'lifeguard_oldest_queued_seconds{name="bad"}', values: 6x20}
      - {series: 'lifeguard_oldest_queued_seconds{name="good"}', values: 1x20}
      - {series: 'lifeguard_rejected_tasks_total{name="bad"}', values: 0+1x20}
      - {series: 'lifeguard_rejected_tasks_total{name="good"}', values: 9x20}
      - {series: 'lifeguard_permits_lost_total{name="bad"}', values: 0 1x20}
      - {series: 'lifeguard_permits_lost_total{name="good"}', values: 0x20}
      - {series: 'lifeguard_sizes_file_refused{name="bad"}', values: 1x20}
      - {series: 'lifeguard_sizes_file_refused{name="good"}', values: 0x20}
      - {series: 'probe_success{name="bad"}', values: 0x20}
      - {series: 'probe_success{name="good"}', values: 1x20}
      - {series: 'probe_ssl_earliest_cert_expiry{name="bad"}', values: 86400x20}
      - {series: 'probe_ssl_earliest_cert_expiry{name="good"}', values: 8640000x20}
    promql_expr_test:
      - expr: count by (name) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{name="bad"}', value: 8}
