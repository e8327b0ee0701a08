apiVersion: apps/v1
kind: Deployment
metadata: {name: every-service}
spec:
  template:
    metadata:
      annotations: {prometheus.io/scheme: https}
    spec:
      containers:
        - name: kifu
          startupProbe: {httpGet: {scheme: HTTPS}}
          livenessProbe: {httpGet: {scheme: HTTPS}}
          readinessProbe: {httpGet: {scheme: HTTPS}}
          volumeMounts: [{name: tls, mountPath: /run/tls, readOnly: true}]
      volumes:
        - name: tls
          secret: {secretName: internal-tls}
