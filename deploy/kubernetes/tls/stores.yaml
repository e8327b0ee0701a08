apiVersion: apps/v1
kind: StatefulSet
metadata: {name: nats}
spec:
  template:
    spec:
      initContainers:
        - name: reloader
          image: nats:2.15.1-alpine
          env: [{name: PID_FILE, value: /run/pid/nats.pid}]
          volumeMounts: [{name: pid, mountPath: /run/pid, readOnly: true}]
      containers:
        - name: nats
          command: [nats-server, --pid, /run/pid/nats.pid]
          volumeMounts:
            - {name: tls, mountPath: /run/tls, readOnly: true}
            - {name: pid, mountPath: /run/pid}
      volumes:
        - {name: pid, emptyDir: {}}
        - name: tls
          secret: {secretName: internal-tls}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: postgres}
spec:
  template:
    spec:
      initContainers:
        - name: reloader
          image: postgres:17.6-alpine
          env: [{name: PID_FILE, value: /var/lib/postgresql/data/kifu/postmaster.pid}]
          volumeMounts: [{name: databases, mountPath: /var/lib/postgresql/data, readOnly: true}]
      containers:
        - name: postgres
          args:
            [-c, max_connections=400, -c, ssl=on,
             -c, ssl_cert_file=/run/tls/tls.crt, -c, ssl_key_file=/run/tls/tls.key]
          volumeMounts: [{name: tls, mountPath: /run/tls, readOnly: true}]
      volumes:
        - name: tls
          # PostgreSQL refuses a key that everyone can read. This is 0640.
          secret: {secretName: internal-tls, defaultMode: 416}
