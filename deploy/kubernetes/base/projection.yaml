apiVersion: apps/v1
kind: Deployment
metadata:
  name: projection
  labels: {role: projection}
spec:
  selector:
    matchLabels: {app: projection}
  template:
    metadata:
      labels: {app: projection, role: projection}
    spec:
      containers:
        - name: kifu
          args: [service, projection]
          env:
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: projection, key: database-password}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 1Gi}
      volumes:
        - name: secrets
          secret: {secretName: projection}
---
# Headless, so that the name gives every ready replica, and callers choose among them.
apiVersion: v1
kind: Service
metadata: {name: projection}
spec:
  clusterIP: None
  selector: {app: projection}
  ports: [{name: grpc, port: 50051}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: projection}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: projection}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: projection}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: projection}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 100}
