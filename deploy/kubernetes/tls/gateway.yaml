# The gateway only calls the others, so of their certificate it gets just the authority.
apiVersion: apps/v1
kind: Deployment
metadata: {name: gateway}
spec:
  template:
    spec:
      containers:
        - name: kifu
          volumeMounts: [{name: public-tls, mountPath: /run/public-tls, readOnly: true}]
      volumes:
        - name: tls
          secret:
            items: [{key: ca.crt, path: ca.crt}]
        - name: public-tls
          secret: {secretName: public-tls}
