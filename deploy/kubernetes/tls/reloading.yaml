# NATS and PostgreSQL read a renewed certificate only on SIGHUP, which this sidecar sends.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: each-store}
spec:
  template:
    spec:
      shareProcessNamespace: true
      initContainers:
        - name: reloader
          restartPolicy: Always
          command:
            - sh
            - -c
            - |
              served=$(cksum < "$CERTIFICATE")
              while sleep "$PAUSE_SECONDS"; do
                found=$(cksum < "$CERTIFICATE")
                if [ "$found" != "$served" ] && kill -HUP "$(head -n 1 "$PID_FILE")"; then
                  served=$found
                fi
              done
          env:
            - {name: CERTIFICATE, value: /run/tls/tls.crt}
            - {name: PAUSE_SECONDS, value: "60"}
          resources:
            requests: {cpu: 1m, memory: 8Mi}
            limits: {memory: 32Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: tls, mountPath: /run/tls, readOnly: true}]
