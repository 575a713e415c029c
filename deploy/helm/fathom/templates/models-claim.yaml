{{- if and .Values.models.create (not .Values.models.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "fathom.name" . }}
  labels: {{- include "fathom.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteMany]
  {{- with .Values.models.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: { storage: {{ .Values.models.size }} }
{{- end }}
