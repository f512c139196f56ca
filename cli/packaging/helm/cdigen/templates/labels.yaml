{{- if .Values.labelNodes }}
{{- $labels := list . "labels" }}
{{- $name := include "cdigen.name" $labels }}
# Copies the labels that the node's monitor writes to the node's object.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "cdigen.metadata" $labels | nindent 2 }}
spec:
  {{- include "cdigen.daemonSet" $labels | nindent 2 }}
      {{- include "cdigen.onSelectedNodes" . | nindent 6 }}
      {{- include "cdigen.labellingPod" . | nindent 6 }}
      containers:
        - name: labels
          command: [label-node, $(NODE)]
          {{- include "cdigen.labellingContainer" . | nindent 10 }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "cdigen.metadata" $labels | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | toJson }}}
---
# A role cannot say "only these labels, and only on the pod's own node".
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes]}
  matchConditions:
    - name: by-cdigen
      expression: {{ printf "request.userInfo.username == 'system:serviceaccount:%s:%s-labels'" .Release.Namespace .Release.Name | toJson }}
  variables:
    - {name: before, expression: "oldObject.metadata.?labels.orValue({})"}
    - {name: after, expression: "object.metadata.?labels.orValue({})"}
    - {name: ours, expression: "'^(nvidia[.]com|cdigen[.]dev)/'"}
  validations:
    - message: cdigen may label only the node that its pod runs on
      expression: >-
        request.userInfo.?extra[?'authentication.kubernetes.io/node-name'].orValue([]) == [object.metadata.name]
    - message: cdigen may change only the labels of nvidia.com and cdigen.dev
      expression: >-
        variables.before.all(key, key.matches(variables.ours) || key in variables.after)
        && variables.after.all(key, key.matches(variables.ours) || variables.before[?key] == variables.after[?key])
        && object.?spec == oldObject.?spec
        && object.metadata.?annotations == oldObject.metadata.?annotations
        && object.metadata.?finalizers == oldObject.metadata.?finalizers
        && object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
