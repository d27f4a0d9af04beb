groups:
  - name: lifeguard-pools
    rules:
      # The detector is exact, so this needs no waiting period.
      - alert: ThreadPoolStarvation
        expr: lifeguard_deadlocked == 1
        labels: {severity: critical}
        annotations:
          summary: "Pool {{ $labels.name }} on {{ $labels.instance }} is frozen in a deadlock."
          description: "/livez says which task holds each thread and what it waits for."

      - alert: DeadlockOutsidePools
        expr: lifeguard_process_deadlocked == 1 unless ignoring (name) lifeguard_deadlocked == 1
        labels: {severity: critical}
        annotations:
          summary: "Threads outside any pool on {{ $labels.instance }} are frozen in a deadlock."

      - alert: ThreadPoolHadDeadlock
        expr: increase(lifeguard_deadlocks_total[10m]) > 0 unless lifeguard_deadlocked == 1
        labels: {severity: warning}
        annotations:
          summary: "Pool {{ $labels.name }} on {{ $labels.instance }} had a deadlock and went on."

      # This uses only Micrometer's metrics, so it also watches the pools of a JVM.
      - alert: ThreadPoolNoProgress
        expr: |
          executor_queued_tasks > 0
          and executor_active_threads > 0
          and executor_active_threads >= executor_pool_size_threads
          and increase(executor_completed_tasks_total[2m]) == 0
          unless lifeguard_deadlocked == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Pool {{ $labels.name }} on {{ $labels.instance }} may be stuck."
          description: "Every thread is taken, work is queued, and no task ends."

      - alert: ThreadPoolQueueNearlyFull
        expr: lifeguard_ready_tasks / (lifeguard_ready_tasks + executor_queue_remaining_tasks) >= 0.8
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The queue of pool {{ $labels.name }} on {{ $labels.instance }} is nearly full."

      - alert: ThreadPoolQueueSlow
        expr: lifeguard_oldest_queued_seconds > 5 unless lifeguard_deadlocked == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "Tasks queue for over 5 s in pool {{ $labels.name }} on {{ $labels.instance }}."

      - alert: ThreadPoolRejections
        expr: increase(lifeguard_rejected_tasks_total[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Tasks found pool {{ $labels.name }} on {{ $labels.instance }} full."

      - alert: PermitsLost
        expr: increase(lifeguard_permits_lost_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Permits of {{ $labels.name }} on {{ $labels.instance }} were lost for good."

      - alert: SizesFileRefused
        expr: lifeguard_sizes_file_refused == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refused its sizes file. Its log has the line."

  - name: lifeguard-probes
    rules:
      - alert: ProbeFailing
        expr: probe_success == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Probes of {{ $labels.target }} fail."

      - alert: CertificateExpiresSoon
        expr: probe_ssl_earliest_cert_expiry - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: "A certificate of {{ $labels.target }} expires within 14 days."
