# Read when a worker starts. To change limits on running workers, use `lifeguard fleet set`.
apiVersion: v1
kind: ConfigMap
metadata:
  name: lifeguard-fleet
data:
  LIFEGUARD_REDIS: lifeguard-redis:6379
  LIFEGUARD_FLEET: default
  CONCURRENCY: "64"
  PER_HOST: "4"
  TIMEOUT: 5s
  LEASE: 15s
  GRACE: 10s  # keep terminationGracePeriodSeconds at least 20 s above this
