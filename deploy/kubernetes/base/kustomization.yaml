# Its Secrets come from `kifu keys for-kubernetes`. See docs/operate/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kifu
resources:
  - namespace.yaml
  - network-policies.yaml
  - nats.yaml
  - postgres.yaml
  - gateway.yaml
  - projection.yaml
  - workers.yaml
  - sequencer.yaml
  - archiver.yaml
  - bossa.yaml
  - household.yaml
  - kakomist.yaml
configMapGenerator:
  - name: settings
    literals:
      - KIFU_KEY_FILE=/run/kifu/keys.json
      - KIFU_NATS_URL=nats://nats-0.nats:4222,nats://nats-1.nats:4222,nats://nats-2.nats:4222
      - KIFU_NATS_REPLICAS=3
      # Fixed when the data is first made. Data from the first release has 1.
      - KIFU_PARTITIONS=8
      - KIFU_ACCOUNTS_DB=postgresql://accounts@postgres/accounts
      - KIFU_PROJECTION_DB=postgresql://projection@postgres/projection
      - CATALOGUE_DB=postgresql://postgres/catalogue?user=catalogue
      - KIFU_GAMES=bossa=bossa:50051 household=household:50051 kakomist=kakomist:50051
      - KIFU_PROJECTION=projection:50051
      - KIFU_SEQUENCER=sequencer:50051
      # Time for load balancers and DNS to stop naming a pod that is on its way out.
      - KIFU_DRAIN_SECONDS=10
      # Longer than load balancers keep an idle connection. Google Cloud's keeps one for 600.
      - KIFU_KEEP_ALIVE_SECONDS=620
patches:
  - path: every-service.yaml
    target: {kind: Deployment}
  - path: log-readers.yaml
    target: {kind: Deployment, labelSelector: "role != gateway"}
