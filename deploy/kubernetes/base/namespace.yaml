apiVersion: v1
kind: Namespace
metadata:
  name: kifu
  labels: {pod-security.kubernetes.io/enforce: restricted}
