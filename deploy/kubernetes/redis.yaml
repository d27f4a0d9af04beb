# One Redis that syncs every write. Leave this file out if you have your own.
apiVersion: v1
kind: Service
metadata:
  name: lifeguard-redis
spec:
  selector:
    app.kubernetes.io/name: lifeguard-redis
  ports:
    - name: redis
      port: 6379
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lifeguard-redis
data:
  redis.conf: |
    dir /data
    save ""
    appendonly yes
    appendfsync always
    maxmemory 1gb
    maxmemory-policy noeviction
    # A `requirepass` line, kept in the Secret so that no command line shows it.
    include /run/secrets/redis/password.conf
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: lifeguard-redis
spec:
  serviceName: lifeguard-redis
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: lifeguard-redis
  template:
    metadata:
      labels:
        app.kubernetes.io/name: lifeguard-redis
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: redis
          image: redis:7.0-bookworm
          args: [redis-server, /etc/redis/redis.conf]
          ports:
            - name: redis
              containerPort: 6379
          readinessProbe:
            tcpSocket:
              port: redis
          # Results may take Redis past maxmemory, and it forks to rewrite its file.
          resources:
            requests:
              cpu: 250m
              memory: 1Gi
            limits:
              cpu: "1"
              memory: 4Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /data
            - name: config
              mountPath: /etc/redis
            - name: password
              mountPath: /run/secrets/redis
              readOnly: true
      volumes:
        - name: config
          configMap:
            name: lifeguard-redis
        - name: password
          secret:
            secretName: lifeguard-redis
            defaultMode: 288  # 0440
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 10Gi
