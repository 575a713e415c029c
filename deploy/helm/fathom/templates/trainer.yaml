{{- if .Values.trainer.enabled }}
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ include "fathom.name" . }}-trainer
  labels: {{- include "fathom.labels" . | nindent 4 }}
spec:
  schedule: {{ quote .Values.trainer.schedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      activeDeadlineSeconds: {{ int .Values.trainer.deadlineSeconds }}
      backoffLimit: 0 # The same data would fail in the same way.
      template:
        metadata:
          labels:
            {{- include "fathom.labels" . | nindent 12 }}
            app.kubernetes.io/component: trainer
        spec:
          {{- include "fathom.pod" . | nindent 10 }}
          restartPolicy: Never
          containers:
            - name: trainer
              {{- include "fathom.container" . | nindent 14 }}
              command:
                - fathom-train
                - --out=/models
                {{- include "fathom.flags" .Values.trainer.flags | trim | nindent 16 }}
                {{- toYaml .Values.trainer.datasets | nindent 16 }}
              resources: {{ toJson .Values.trainer.resources }}
              volumeMounts:
                - { name: models, mountPath: /models }
                - { name: data, mountPath: /data, readOnly: true }
                - { name: scratch, mountPath: /tmp }
          volumes:
            - { name: scratch, emptyDir: {} }
            - name: models
              persistentVolumeClaim:
                claimName: {{ include "fathom.claim" . | required "the trainer needs models.create or models.existingClaim" | quote }}
            - name: data
              persistentVolumeClaim:
                claimName: {{ required "the trainer needs trainer.dataClaim" .Values.trainer.dataClaim | quote }}
                readOnly: true
{{- end }}
