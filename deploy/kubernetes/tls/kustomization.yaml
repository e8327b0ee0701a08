# The base, with TLS on every link. It needs the Secrets internal-tls and public-tls.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kifu
resources: [../base]
configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - KIFU_TLS_CA=/run/tls/ca.crt
      - KIFU_TLS_CERT=/run/tls/tls.crt
      - KIFU_TLS_KEY=/run/tls/tls.key
      - KIFU_PUBLIC_TLS_CERT=/run/public-tls/tls.crt
      - KIFU_PUBLIC_TLS_KEY=/run/public-tls/tls.key
      - KIFU_ACCOUNTS_DB=postgresql://accounts@postgres/accounts?sslmode=verify-full&sslrootcert=/run/tls/ca.crt
      - KIFU_PROJECTION_DB=postgresql://projection@postgres/projection?sslmode=verify-full&sslrootcert=/run/tls/ca.crt
      - CATALOGUE_DB=postgresql://postgres/catalogue?user=catalogue&sslmode=verify-full&sslrootcert=/run/tls/ca.crt
patches:
  - path: every-service.yaml
    target: {kind: Deployment}
  - path: gateway.yaml
  - path: reloading.yaml
    target: {kind: StatefulSet}
  - path: stores.yaml
