apiVersion: apps/v1
kind: Deployment
metadata:
  name: archiver
  labels: {role: archiver}
spec:
  # They take turns at the partitions.
  replicas: 2
  selector:
    matchLabels: {app: archiver}
  template:
    metadata:
      labels: {app: archiver, role: archiver}
    spec:
      containers:
        - name: kifu
          args: [service, archiver]
          resources:
            requests: {cpu: 100m, memory: 512Mi}
            limits: {memory: 2Gi}
      volumes:
        - name: secrets
          secret: {secretName: archiver}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: archiver}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: archiver}
