apiVersion: apps/v1
kind: Deployment
metadata:
  name: kakomist
  labels: {role: game}
spec:
  selector:
    matchLabels: {app: kakomist}
  template:
    metadata:
      labels: {app: kakomist, role: game}
    spec:
      containers:
        - name: kifu
          args: [service, kakomist]
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 2Gi}
      volumes:
        - name: secrets
          secret: {secretName: kakomist}
---
# Headless, so that the name gives every ready replica, and callers choose among them.
apiVersion: v1
kind: Service
metadata: {name: kakomist}
spec:
  clusterIP: None
  selector: {app: kakomist}
  ports: [{name: grpc, port: 50051}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: kakomist}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: kakomist}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: kakomist}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: kakomist}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 100}
