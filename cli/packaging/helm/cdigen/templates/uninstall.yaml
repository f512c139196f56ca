{{- /* A pod cannot tell an uninstall from an eviction, so the undo is a hook. Helm creates these in the order of their weights. */}}
{{- define "cdigen.hook" -}}
{{ include "cdigen.metadata" (initial .) }}
annotations:
  helm.sh/hook: pre-delete
  helm.sh/hook-weight: {{ last . | quote }}
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
{{- $name := include "cdigen.name" (list . "uninstall") }}
{{- $rest := include "cdigen.name" (list . "uninstall-rest") }}
# Undoes the selected nodes, of which some may not have their label yet.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "cdigen.hook" (list . "uninstall" 0) | nindent 2 }}
spec:
  {{- include "cdigen.daemonSet" (list . "uninstall") | nindent 2 }}
      {{- include "cdigen.onSelectedNodes" . | nindent 6 }}
      {{- include "cdigen.undoingPod" (list . "uninstall") | nindent 6 }}
---
# Undoes those that are no longer selected, or have gained a taint. Where both pods run, the second finds nothing to do.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "cdigen.hook" (list . "uninstall-rest" 0) | nindent 2 }}
spec:
  {{- include "cdigen.daemonSet" (list . "uninstall-rest") | nindent 2 }}
      {{- include "cdigen.onSetUpNodes" . | nindent 6 }}
              - matchExpressions:
                  {{- include "cdigen.isSetUp" . | nindent 18 }}
      {{- include "cdigen.undoingPod" (list . "uninstall") | nindent 6 }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "cdigen.hook" (list . "uninstall" 0) | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "cdigen.hook" (list . "uninstall" 0) | nindent 2 }}
rules:
  - {apiGroups: [apps], resources: [daemonsets], resourceNames: [{{ $name }}, {{ $rest }}], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [pods], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "cdigen.hook" (list . "uninstall" 1) | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | toJson }}}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "cdigen.hook" (list . "uninstall" 2) | nindent 2 }}
spec:
  backoffLimit: 0
  template:
    spec:
      {{- include "cdigen.pod" . | nindent 6 }}
      nodeSelector: {kubernetes.io/os: linux}
      # It tolerates a cordon, so that it runs in a drained cluster. With every taint tolerated, it could land on a node that is down.
      {{- $cordon := dict "key" "node.kubernetes.io/unschedulable" "operator" "Exists" "effect" "NoSchedule" }}
      tolerations: {{ append (.Values.tolerations | default list) $cordon | toJson }}
      # The nodes that were set up have the image.
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference:
                matchExpressions:
                  {{- include "cdigen.isSetUp" . | nindent 18 }}
      serviceAccountName: {{ $name }}
      restartPolicy: Never
      containers:
        - name: wait
          command: [await-undo, {{ $name }}, {{ $rest }}]
          {{- include "cdigen.unprivileged" . | nindent 10 }}
