apiVersion: apps/v1
kind: StatefulSet
metadata: {name: nats}
spec:
  template:
    spec:
      containers:
        - name: nats
          volumeMounts: [{name: tls, mountPath: /run/tls, readOnly: true}]
      volumes:
        - name: tls
          secret: {secretName: internal-tls}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: postgres}
spec:
  template:
    spec:
      containers:
        - name: postgres
          args: [-c, ssl=on, -c, ssl_cert_file=/run/tls/tls.crt, -c, ssl_key_file=/run/tls/tls.key]
          volumeMounts: [{name: tls, mountPath: /run/tls, readOnly: true}]
      volumes:
        - name: tls
          # PostgreSQL refuses a key that everyone can read. This is 0640.
          secret: {secretName: internal-tls, defaultMode: 416}
