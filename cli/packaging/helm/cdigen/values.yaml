# How many pods may share each GPU or MIG device, from 1 to 1000. Nothing keeps them apart.
replicas: 1

# mixed makes a resource of each MIG profile; single offers the one profile as nvidia.com/gpu.
migStrategy: mixed

# The labels that a node must have. One that stops matching is put back as it was. One with no GPU is left alone.
nodeSelector: {}

# How long a node must not match before it is put back, which restarts containerd.
undoDelaySeconds: 120

tolerations:
  - key: nvidia.com/gpu
    operator: Exists
    effect: NoSchedule

# Turn this off where Node Feature Discovery runs. It then sets the labels, and no pod that stays has credentials.
labelNodes: true

image:
  repository: localhost/cdigen
  # The chart's appVersion, if empty.
  tag: ""
  pullPolicy: IfNotPresent

imagePullSecrets: []
