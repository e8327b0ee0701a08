# Nothing may connect to a pod, except as the policies below allow.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: closed}
spec:
  podSelector: {}
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: gateway}
spec:
  podSelector:
    matchLabels: {role: gateway}
  ingress:
    - ports: [{port: 8080}, {port: 50051}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: services}
spec:
  podSelector:
    matchExpressions: [{key: role, operator: In, values: [game, projection]}]
  ingress:
    - from:
        - podSelector:
            matchExpressions: [{key: role, operator: In, values: [gateway, workers]}]
      ports: [{port: 50051}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: sequencer}
spec:
  podSelector:
    matchLabels: {role: sequencer}
  ingress:
    - from:
        - podSelector:
            matchLabels: {role: gateway}
      ports: [{port: 50051}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: nats}
spec:
  podSelector:
    matchLabels: {role: nats}
  ingress:
    - from:
        - podSelector:
            matchExpressions: [{key: role, operator: In, values: [game, projection, workers, sequencer, archiver]}]
      ports: [{port: 4222}]
    - from:
        - podSelector:
            matchLabels: {role: nats}
      ports: [{port: 6222}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: postgres}
spec:
  podSelector:
    matchLabels: {role: postgres}
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - key: role
                operator: In
                values: [gateway, game, projection, workers, sequencer, archiver]
      ports: [{port: 5432}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: monitoring}
spec:
  podSelector: {}
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kifu-monitoring: "true"}
      ports: [{port: 8080}, {port: 8222}]
---
# A game's code holds its seeds, so it reaches only the log, its archive, DNS and the trace collector.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: games-stay-inside}
spec:
  podSelector:
    matchLabels: {role: game}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector:
            matchLabels: {role: nats}
      ports: [{port: 4222}]
    - to:
        - podSelector:
            matchLabels: {role: postgres}
      ports: [{port: 5432}]
    # S3. A policy can't name a host, so narrow this to your endpoint's addresses with an ipBlock.
    - ports: [{port: 443}]
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - to:
        - namespaceSelector:
            matchLabels: {kifu-monitoring: "true"}
      ports: [{port: 4318}]
