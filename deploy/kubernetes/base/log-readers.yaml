# How every service that reads the log reaches the archive and its catalogue.
apiVersion: apps/v1
kind: Deployment
metadata: {name: log-readers}
spec:
  template:
    spec:
      containers:
        - name: kifu
          envFrom:
            - configMapRef: {name: settings}
            # KIFU_ARCHIVE_URL and the AWS_* variables. See docs/operate/deploy.md.
            - secretRef: {name: archive}
          env:
            - name: CATALOGUE_PASSWORD
              valueFrom:
                secretKeyRef: {name: catalogue, key: database-password}
            - {name: KIFU_CATALOGUE_DB, value: "$(CATALOGUE_DB)&password=$(CATALOGUE_PASSWORD)"}
