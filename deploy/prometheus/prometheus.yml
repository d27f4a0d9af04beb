# Scrapes a process that was started with --serve 9464.
global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: lifeguard
    static_configs:
      - targets: ["127.0.0.1:9464"]
