apiVersion: apps/v1
kind: Deployment
metadata:
  name: household
  labels: {role: game}
spec:
  selector:
    matchLabels: {app: household}
  template:
    metadata:
      labels: {app: household, role: game}
    spec:
      containers:
        - name: kifu
          args: [service, household]
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 2Gi}
      volumes:
        - name: secrets
          secret: {secretName: household}
---
# Headless, so that the name gives every ready replica, and callers choose among them.
apiVersion: v1
kind: Service
metadata: {name: household}
spec:
  clusterIP: None
  selector: {app: household}
  ports: [{name: grpc, port: 50051}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: household}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: household}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: household}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: household}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 100}
