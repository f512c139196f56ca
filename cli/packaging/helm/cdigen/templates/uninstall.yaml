{{- /* A pod cannot tell an uninstall from an eviction, so the undo is a hook. Helm creates these in the order of their weights. */}}
{{- define "cdigen.hook" -}}
{{ include "cdigen.metadata" (list (first .) "uninstall") }}
annotations:
  helm.sh/hook: pre-delete
  helm.sh/hook-weight: {{ last . | quote }}
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
{{- $name := include "cdigen.name" (list . "uninstall") }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "cdigen.hook" (list . 0) | nindent 2 }}
spec:
  {{- include "cdigen.daemonSet" (list . "uninstall") | nindent 2 }}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {{ include "cdigen.isSetUp" . }}
              - matchExpressions:
                  {{- range $key, $value := include "cdigen.nodeSelector" . | fromJson }}
                  - {key: {{ $key | toJson }}, operator: In, values: [{{ $value | toJson }}]}
                  {{- end }}
      {{- include "cdigen.undoingPod" . | nindent 6 }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "cdigen.hook" (list . 0) | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "cdigen.hook" (list . 0) | nindent 2 }}
rules:
  - {apiGroups: [apps], resources: [daemonsets], resourceNames: [{{ $name }}], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [pods], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "cdigen.hook" (list . 1) | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | toJson }}}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "cdigen.hook" (list . 2) | nindent 2 }}
spec:
  backoffLimit: 0
  template:
    spec:
      {{- include "cdigen.pod" . | nindent 6 }}
      nodeSelector: {kubernetes.io/os: linux}
      serviceAccountName: {{ $name }}
      restartPolicy: Never
      containers:
        - name: wait
          command: [await-undo, {{ $name }}]
          {{- include "cdigen.unprivileged" . | nindent 10 }}
