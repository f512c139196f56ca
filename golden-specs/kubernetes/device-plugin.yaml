---
apiVersion: "apps/v1"
kind: "DaemonSet"
metadata:
  name: "nvidia-device-plugin-daemonset"
  namespace: "kube-system"
spec:
  selector:
    matchLabels:
      name: "nvidia-device-plugin-ds"
  template:
    metadata:
      labels:
        name: "nvidia-device-plugin-ds"
    spec:
      priorityClassName: "system-node-critical"
      tolerations:
        - key: "nvidia.com/gpu"
          operator: "Exists"
          effect: "NoSchedule"
      containers:
        - name: "nvidia-device-plugin-ctr"
          image: "nvcr.io/nvidia/k8s-device-plugin:v0.20.0"
          env:
            - name: "DEVICE_LIST_STRATEGY"
              value: "envvar"
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - "ALL"
          volumeMounts:
            - name: "kubelet-device-plugins-dir"
              mountPath: "/var/lib/kubelet/device-plugins"
      volumes:
        - name: "kubelet-device-plugins-dir"
          hostPath:
            path: "/var/lib/kubelet/device-plugins"
            type: "Directory"
