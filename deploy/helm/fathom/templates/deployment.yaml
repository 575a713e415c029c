{{- $claim := include "fathom.claim" . }}
{{- $secrets := dict "tls" .Values.tls.secret "client-ca" .Values.tls.clientCaSecret "token" .Values.tokenSecret }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "fathom.name" . }}
  labels: {{- include "fathom.serverLabels" . | nindent 4 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxUnavailable: 0 }
  selector:
    matchLabels: {{- include "fathom.serverLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "fathom.serverLabels" . | nindent 8 }}
    spec:
      {{- include "fathom.pod" . | nindent 6 }}
      terminationGracePeriodSeconds: {{ add 30 (index .Values.flags "drain-seconds" | int) }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "fathom.serverLabels" . | nindent 14 }}
      containers:
        - name: server
          {{- include "fathom.container" . | nindent 10 }}
          command:
            - fathom-server
            {{- if $claim }}
            - --models=/models
            {{- end }}
            {{- if .Values.http.enabled }}
            - --http=0.0.0.0:8080
            {{- range .Values.http.origins }}
            - {{ printf "--http-origins=%s" . | quote }}
            {{- end }}
            {{- end }}
            {{- if .Values.tls.secret }}
            - --tls-cert=/secrets/tls/tls.crt
            - --tls-key=/secrets/tls/tls.key
            {{- end }}
            {{- if .Values.tls.clientCaSecret }}
            - --tls-client-ca=/secrets/client-ca/ca.crt
            {{- end }}
            {{- if .Values.tokenSecret }}
            - --token-file=/secrets/token/token
            {{- end }}
            {{- include "fathom.flags" .Values.flags | trim | nindent 12 }}
          ports:
            - { name: grpc, containerPort: 50051 }
            - { name: probes, containerPort: 50052 }
            - { name: metrics, containerPort: 9464 }
            {{- if .Values.http.enabled }}
            - { name: http, containerPort: 8080 }
            {{- end }}
          # The kubelet's probes can't speak TLS, so they have a port of their own.
          readinessProbe:
            grpc: { port: 50052 }
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            grpc: { port: 50052, service: liveness }
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          volumeMounts:
            {{- if $claim }}
            - { name: models, mountPath: /models, readOnly: true }
            {{- end }}
            {{- range $name, $secret := $secrets }}{{ if $secret }}
            - { name: {{ $name }}, mountPath: /secrets/{{ $name }}, readOnly: true }
            {{- end }}{{ end }}
      volumes:
        {{- if $claim }}
        - name: models
          persistentVolumeClaim: { claimName: {{ quote $claim }}, readOnly: true }
        {{- end }}
        {{- range $name, $secret := $secrets }}{{ if $secret }}
        - name: {{ $name }}
          secret: { secretName: {{ quote $secret }} }
        {{- end }}{{ end }}
