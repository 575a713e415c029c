# Headless, so that clients see every replica. One virtual address would pin each to one of them.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "fathom.name" . }}
  labels: {{- include "fathom.serverLabels" . | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "fathom.serverLabels" . | nindent 4 }}
  ports:
    - { name: grpc, port: 50051 }
    - { name: metrics, port: 9464 }
