apiVersion: apps/v1
kind: Deployment
metadata:
  name: bossa
  labels: {role: game}
spec:
  selector:
    matchLabels: {app: bossa}
  template:
    metadata:
      labels: {app: bossa, role: game}
    spec:
      containers:
        - name: kifu
          args: [service, bossa]
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 2Gi}
      volumes:
        - name: secrets
          secret: {secretName: bossa}
---
# Headless, so that the name gives every ready replica, and callers choose among them.
apiVersion: v1
kind: Service
metadata: {name: bossa}
spec:
  clusterIP: None
  selector: {app: bossa}
  ports: [{name: grpc, port: 50051}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: bossa}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: bossa}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: bossa}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: bossa}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 100}
