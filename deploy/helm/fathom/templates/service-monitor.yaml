{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "fathom.name" . }}
  labels: {{ merge (include "fathom.labels" . | fromYaml) .Values.serviceMonitor.labels | toJson }}
spec:
  selector:
    matchLabels: {{- include "fathom.serverLabels" . | nindent 6 }}
  endpoints:
    - port: metrics
{{- end }}
