apiVersion: apps/v1
kind: Deployment
metadata:
  name: lifeguard-worker
spec:
  replicas: 4
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  # A worker that cannot reach Redis at its start exits, which must stop a rollout.
  minReadySeconds: 10
  selector:
    matchLabels:
      app.kubernetes.io/name: lifeguard-worker
  template:
    metadata:
      labels:
        app.kubernetes.io/name: lifeguard-worker
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      # The drain, and then time to hand back the rest to a Redis that is slow to answer.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Otherwise most names are first tried in each of the cluster's own domains.
      dnsConfig:
        options:
          - name: ndots
            value: "1"
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: worker
          image: lifeguard
          args:
            - fleet
            - work
            - --serve=0.0.0.0:9464
            - --concurrency=$(CONCURRENCY)
            - --per-host=$(PER_HOST)
            - --timeout=$(TIMEOUT)
            - --lease=$(LEASE)
            - --grace=$(GRACE)
          envFrom:
            - configMapRef:
                name: lifeguard-fleet
          env:
            - name: LIFEGUARD_REDIS_PASSWORD_FILE
              value: /run/secrets/redis/password
          ports:
            - name: metrics
              containerPort: 9464
          livenessProbe:
            httpGet:
              path: /livez
              port: metrics
            periodSeconds: 10
            timeoutSeconds: 3
          readinessProbe:
            httpGet:
              path: /readyz
              port: metrics
            periodSeconds: 5
            timeoutSeconds: 3
          # The engine starts a thread for each processor of the limit, not of the node.
          resources:
            requests:
              cpu: 250m
              memory: 64Mi
            limits:
              cpu: "1"
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: redis-password
              mountPath: /run/secrets/redis
              readOnly: true
      volumes:
        - name: redis-password
          secret:
            secretName: lifeguard-redis
            defaultMode: 288  # 0440
