{{- if .Values.nodeSelector }}
# Undoes a node that the nodeSelector no longer matches. The node then loses its label, which ends the pod.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "cdigen.metadata" (list . "undo") | nindent 2 }}
spec:
  {{- include "cdigen.daemonSet" (list . "undo") | nindent 2 }}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              {{- range $key, $value := .Values.nodeSelector }}
              - matchExpressions:
                  - {{ include "cdigen.isSetUp" $ }}
                  - {key: {{ $key | toJson }}, operator: NotIn, values: [{{ $value | toJson }}]}
              {{- end }}
      {{- include "cdigen.undoingPod" . | nindent 6 }}
{{- end }}
