# Several trackers on one PostgreSQL and one S3 bucket. Set the image, the host
# name and the bucket, and make the Secret "teamboard" with TEAMBOARD_DATABASE_URL,
# TEAMBOARD_S3_ACCESS_KEY, TEAMBOARD_S3_SECRET_KEY and TEAMBOARD_OWNER_TOKEN.
apiVersion: v1
kind: ConfigMap
metadata:
  name: teamboard
data:
  TEAMBOARD_PUBLIC_URL: https://board.example.com
  TEAMBOARD_S3_URL: https://s3.example.com
  TEAMBOARD_S3_BUCKET: teamboard
  # The addresses of the ingress controller's pods.
  TEAMBOARD_TRUSTED_PROXY: 10.244.0.0/16
  TEAMBOARD_LOG_FORMAT: json
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: teamboard
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: teamboard }
  template:
    metadata:
      labels: { app.kubernetes.io/name: teamboard }
    spec:
      automountServiceAccountToken: false
      # Kubernetes would otherwise set TEAMBOARD_* variables for the Service.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: teamboard
          image: registry.example.com/teamboard:latest
          envFrom:
            - configMapRef: { name: teamboard }
            - secretRef: { name: teamboard }
          ports:
            - { name: http, containerPort: 8080 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: { path: /healthz, port: http }
          readinessProbe:
            httpGet: { path: /readyz, port: http }
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /var/lib/teamboard }
            - { name: tmp, mountPath: /tmp }
      volumes:
        # With a bucket this holds only repository mirrors and uploads in flight.
        - { name: data, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: teamboard
spec:
  minAvailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: teamboard }
---
apiVersion: v1
kind: Service
metadata:
  name: teamboard
spec:
  selector: { app.kubernetes.io/name: teamboard }
  ports:
    - { name: http, port: 80, targetPort: http }
---
# The controller must pass WebSockets, large bodies, and calls that wait 50 seconds.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: teamboard
spec:
  tls:
    - hosts: [board.example.com]
      secretName: teamboard-tls
  rules:
    - host: board.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: teamboard
                port: { name: http }
