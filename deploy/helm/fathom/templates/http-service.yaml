{{- if .Values.http.enabled }}
# HTTP clients do not balance over a name's addresses, so this Service has a virtual one.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "fathom.name" . }}-http
  labels: {{- include "fathom.serverLabels" . | nindent 4 }}
spec:
  selector: {{- include "fathom.serverLabels" . | nindent 4 }}
  ports:
    - { name: http, port: 8080 }
{{- end }}
