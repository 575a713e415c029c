apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "fathom.name" . }}
  labels: {{- include "fathom.labels" . | nindent 4 }}
spec:
  maxUnavailable: {{ .Values.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow # A server that waits for a model must not block a drain.
  selector:
    matchLabels: {{- include "fathom.serverLabels" . | nindent 6 }}
