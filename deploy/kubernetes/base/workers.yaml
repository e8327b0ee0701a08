apiVersion: apps/v1
kind: Deployment
metadata:
  name: workers
  labels: {role: workers}
spec:
  selector:
    matchLabels: {app: workers}
  template:
    metadata:
      labels: {app: workers, role: workers}
    spec:
      containers:
        - name: kifu
          args: [service, workers]
          env:
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: workers, key: database-password}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
      volumes:
        - name: secrets
          secret: {secretName: workers}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: workers}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: workers}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: workers}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 100}
