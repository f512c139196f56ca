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
              value: "volume-mounts"
            - name: "DEVICE_DISCOVERY_STRATEGY"
              value: "tegra"
            - name: "NVIDIA_DRIVER_ROOT"
              value: "/"
            - name: "DRIVER_ROOT_CTR_PATH"
              value: "/driver-root"
          securityContext:
            capabilities:
              add:
                - "SYS_ADMIN"
          volumeMounts:
            - name: "kubelet-device-plugins-dir"
              mountPath: "/var/lib/kubelet/device-plugins"
            - name: "driver-root"
              mountPath: "/driver-root"
              readOnly: true
      volumes:
        - name: "kubelet-device-plugins-dir"
          hostPath:
            path: "/var/lib/kubelet/device-plugins"
            type: "Directory"
        - name: "driver-root"
          hostPath:
            path: "/"
            type: "Directory"
