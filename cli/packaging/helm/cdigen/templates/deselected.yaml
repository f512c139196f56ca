{{- if .Values.nodeSelector }}
# Undoes a node that the nodeSelector no longer matches. The node then loses its label, which ends the pod.
# So does matching again during the delay: a labeller that restarts may take its labels away for a moment.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "cdigen.metadata" (list . "undo") | nindent 2 }}
spec:
  {{- include "cdigen.daemonSet" (list . "undo") | nindent 2 }}
      {{- include "cdigen.onSetUpNodes" . | nindent 6 }}
              {{- range $key, $value := .Values.nodeSelector }}
              - matchExpressions:
                  {{- include "cdigen.isSetUp" $ | nindent 18 }}
                  - {key: {{ $key | toJson }}, operator: NotIn, values: [{{ $value | toJson }}]}
              {{- end }}
      {{- include "cdigen.undoingPod" (list . "deselect") | nindent 6 }}
{{- end }}
