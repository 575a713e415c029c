{{/* Short enough for the suffixes of a CronJob's jobs. */}}
{{- define "fathom.name" -}}
{{ contains "fathom" .Release.Name | ternary .Release.Name (printf "%s-fathom" .Release.Name) | trunc 44 | trimSuffix "-" }}
{{- end }}

{{- define "fathom.labels" -}}
app.kubernetes.io/name: fathom
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "fathom.serverLabels" -}}
{{ include "fathom.labels" . }}
app.kubernetes.io/component: server
{{- end }}

{{- define "fathom.claim" -}}
{{ .Values.models.existingClaim | default (.Values.models.create | ternary (include "fathom.name" .) "") }}
{{- end }}

{{/* toJson keeps large numbers out of scientific notation. */}}
{{- define "fathom.flags" -}}
{{- range $name, $value := . }}
- {{ printf "--%s=%s" $name (kindIs "string" $value | ternary $value (toJson $value)) | quote }}
{{- end }}
{{- end }}

{{- define "fathom.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
{{- end }}

{{- define "fathom.container" -}}
image: {{ printf "%s:%v" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: { drop: [ALL] }
{{- end }}
