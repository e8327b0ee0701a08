apiVersion: apps/v1
kind: Deployment
metadata:
  name: sequencer
  labels: {role: sequencer}
spec:
  # The second is a spare: more copies sequence no faster.
  replicas: 2
  selector:
    matchLabels: {app: sequencer}
  template:
    metadata:
      labels: {app: sequencer, role: sequencer}
    spec:
      containers:
        - name: kifu
          args: [service, sequencer]
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
      volumes:
        - name: secrets
          secret: {secretName: sequencer}
---
# Headless, so that the name gives every ready replica, and callers choose among them.
apiVersion: v1
kind: Service
metadata: {name: sequencer}
spec:
  clusterIP: None
  selector: {app: sequencer}
  ports: [{name: grpc, port: 50051}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: sequencer}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: sequencer}
