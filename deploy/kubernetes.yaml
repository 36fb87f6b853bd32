# Set the image, the brokers and the scale below, and create the token first:
#   kubectl create secret generic kith --from-literal=token=$(openssl rand -hex 16)
apiVersion: v1
kind: Service
metadata:
  name: kith
spec:
  selector: {app: kith}
  ports: [{name: http, port: 8080}]
---
# For instances to reach each other, also while one is catching up.
apiVersion: v1
kind: Service
metadata:
  name: kith-peers
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: kith}
  ports: [{name: http, port: 8080}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: kith
spec:
  serviceName: kith-peers
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: kith}
  template:
    metadata:
      labels: {app: kith}
    spec:
      # The Service named kith would otherwise set KITH_PORT and the like.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 90
      securityContext: {runAsNonRoot: true, fsGroup: 10001}
      containers:
        - name: kith
          image: kith:0.1.0
          args: [run]
          env:
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: KITH_BROKERS, value: "kafka:9092"}
            - {name: KITH_SCALE, value: "1:5"}
            - {name: KITH_MEMORY, value: 2G}
            - {name: KITH_THREADS, value: "2"}
            - {name: KITH_LOG_FORMAT, value: json}
            - {name: KITH_LISTEN, value: "0.0.0.0:8080"}
            - {name: KITH_ADVERTISE, value: $(POD).kith-peers}
            - name: KITH_ALLOW_HOST
              value: kith,kith.$(NAMESPACE),kith.$(NAMESPACE).svc,kith.$(NAMESPACE).svc.cluster.local
            - {name: KITH_TOKEN, valueFrom: {secretKeyRef: {name: kith, key: token}}}
          ports: [{name: http, containerPort: 8080}]
          livenessProbe:
            httpGet: {path: /healthz, port: http}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: state, mountPath: /var/lib/kith}]
  volumeClaimTemplates:
    - metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
