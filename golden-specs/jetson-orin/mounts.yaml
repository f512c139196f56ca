---
cdiVersion: "0.5.0"
kind: "nvidia.com/gpu"
devices:
  - name: "0"
    containerEdits:
      deviceNodes:
        - path: "/dev/dri/card0"
          gid: 44
        - path: "/dev/dri/renderD128"
          gid: 104
        - path: "/dev/fb0"
          gid: 44
        - path: "/dev/nvgpu/igpu0/as"
          gid: 44
        - path: "/dev/nvgpu/igpu0/ctrl"
          gid: 44
        - path: "/dev/nvhost-as-gpu"
          gid: 44
        - path: "/dev/nvhost-ctrl-gpu"
          gid: 44
        - path: "/dev/nvhost-gpu"
          gid: 44
        - path: "/dev/nvidia-modeset"
          gid: 44
        - path: "/dev/nvidia0"
          gid: 44
        - path: "/dev/nvidiactl"
          gid: 44
        - path: "/dev/nvmap"
          gid: 44
        - path: "/dev/v4l2-nvdec"
          gid: 44
  - name: "tegra"
    containerEdits:
      deviceNodes:
        - path: "/dev/dri/card0"
          gid: 44
        - path: "/dev/dri/renderD128"
          gid: 104
        - path: "/dev/fb0"
          gid: 44
        - path: "/dev/nvgpu/igpu0/as"
          gid: 44
        - path: "/dev/nvgpu/igpu0/ctrl"
          gid: 44
        - path: "/dev/nvhost-as-gpu"
          gid: 44
        - path: "/dev/nvhost-ctrl-gpu"
          gid: 44
        - path: "/dev/nvhost-gpu"
          gid: 44
        - path: "/dev/nvidia-modeset"
          gid: 44
        - path: "/dev/nvidia0"
          gid: 44
        - path: "/dev/nvidiactl"
          gid: 44
        - path: "/dev/nvmap"
          gid: 44
        - path: "/dev/v4l2-nvdec"
          gid: 44
  - name: "all"
    containerEdits:
      deviceNodes:
        - path: "/dev/dri/card0"
          gid: 44
        - path: "/dev/dri/renderD128"
          gid: 104
        - path: "/dev/fb0"
          gid: 44
        - path: "/dev/nvgpu/igpu0/as"
          gid: 44
        - path: "/dev/nvgpu/igpu0/ctrl"
          gid: 44
        - path: "/dev/nvhost-as-gpu"
          gid: 44
        - path: "/dev/nvhost-ctrl-gpu"
          gid: 44
        - path: "/dev/nvhost-gpu"
          gid: 44
        - path: "/dev/nvidia-modeset"
          gid: 44
        - path: "/dev/nvidia0"
          gid: 44
        - path: "/dev/nvidiactl"
          gid: 44
        - path: "/dev/nvmap"
          gid: 44
        - path: "/dev/v4l2-nvdec"
          gid: 44
containerEdits:
  env:
    - "NVIDIA_VISIBLE_DEVICES=void"
    - "TRITON_LIBCUDA_PATH=/lib64"
  mounts:
    - hostPath: "/etc/nv_tegra_release"
      containerPath: "/etc/nv_tegra_release"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/nvidia_icd.json"
      containerPath: "/etc/vulkan/icd.d/nvidia_icd.json"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/lib/firmware/tegra23x"
      containerPath: "/lib/firmware/tegra23x"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "rbind"
        - "rprivate"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libGLX_nvidia.so.0"
      containerPath: "/lib64/libGLX_nvidia.so.0"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libcuda.so.1.1"
      containerPath: "/lib64/libcuda.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libcuda.so.1.1"
      containerPath: "/lib64/libcuda.so.1"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvbufsurface.so.1.0.0"
      containerPath: "/lib64/libnvbufsurface.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvbufsurface.so.1.0.0"
      containerPath: "/lib64/libnvbufsurface.so.1.0.0"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvidia-glsi.so.540.4.0"
      containerPath: "/lib64/libnvidia-glsi.so.540.4.0"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvidia-ml.so.1"
      containerPath: "/lib64/libnvidia-ml.so.1"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvidia-ptxjitcompiler.so.540.4.0"
      containerPath: "/lib64/libnvidia-ptxjitcompiler.so.1"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvmm.so"
      containerPath: "/lib64/libnvmm.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvos.so"
      containerPath: "/lib64/libnvos.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvrm_gpu.so"
      containerPath: "/lib64/libnvrm_gpu.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvrm_mem.so"
      containerPath: "/lib64/libnvrm_mem.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvv4l2.so"
      containerPath: "/lib64/libnvv4l2.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/gstreamer-1.0/libgstnvvidconv.so"
      containerPath: "/usr/lib/aarch64-linux-gnu/gstreamer-1.0/libgstnvvidconv.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libGLX_nvidia.so.0"
      containerPath: "/usr/lib/aarch64-linux-gnu/libGLX_nvidia.so.0"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libcuda.so.1.1"
      containerPath: "/usr/lib/aarch64-linux-gnu/libcuda.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libcuda.so.1.1"
      containerPath: "/usr/lib/aarch64-linux-gnu/libcuda.so.1"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvidia-glsi.so.540.4.0"
      containerPath: "/usr/lib/aarch64-linux-gnu/libnvidia-glsi.so.540.4.0"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvidia-ml.so.1"
      containerPath: "/usr/lib/aarch64-linux-gnu/libnvidia-ml.so.1"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvidia-ptxjitcompiler.so.540.4.0"
      containerPath: "/usr/lib/aarch64-linux-gnu/libnvidia-ptxjitcompiler.so.1"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvos.so"
      containerPath: "/usr/lib/aarch64-linux-gnu/libnvos.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvrm_gpu.so"
      containerPath: "/usr/lib/aarch64-linux-gnu/libnvrm_gpu.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvrm_mem.so"
      containerPath: "/usr/lib/aarch64-linux-gnu/libnvrm_mem.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvv4l2.so"
      containerPath: "/usr/lib/aarch64-linux-gnu/libv4l2.so.0"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvv4l2.so"
      containerPath: "/usr/lib/aarch64-linux-gnu/libv4l2.so.0.0.999999"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libGLX_nvidia.so.0"
      containerPath: "/usr/lib/aarch64-linux-gnu/nvidia/libGLX_indirect.so.0"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libGLX_nvidia.so.0"
      containerPath: "/usr/lib/aarch64-linux-gnu/nvidia/libGLX_nvidia.so.0"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libcuda.so.1.1"
      containerPath: "/usr/lib/aarch64-linux-gnu/nvidia/libcuda.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libcuda.so.1.1"
      containerPath: "/usr/lib/aarch64-linux-gnu/nvidia/libcuda.so.1"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libcuda.so.1.1"
      containerPath: "/usr/lib/aarch64-linux-gnu/nvidia/libcuda.so.1.1"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvbufsurface.so.1.0.0"
      containerPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvbufsurface.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvbufsurface.so.1.0.0"
      containerPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvbufsurface.so.1.0.0"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvidia-glsi.so.540.4.0"
      containerPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvidia-glsi.so.540.4.0"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvidia-ml.so.1"
      containerPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvidia-ml.so.1"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvidia-ptxjitcompiler.so.540.4.0"
      containerPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvidia-ptxjitcompiler.so.1"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvidia-ptxjitcompiler.so.540.4.0"
      containerPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvidia-ptxjitcompiler.so.540.4.0"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvmm.so"
      containerPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvmm.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvos.so"
      containerPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvos.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvrm_gpu.so"
      containerPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvrm_gpu.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvrm_mem.so"
      containerPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvrm_mem.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvv4l2.so"
      containerPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvv4l2.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/nvidia_icd.json"
      containerPath: "/usr/lib/aarch64-linux-gnu/nvidia/nvidia_icd.json"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia"
      containerPath: "/usr/lib/aarch64-linux-gnu/tegra"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "rbind"
        - "rprivate"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libGLX_nvidia.so.0"
      containerPath: "/usr/lib/libGLX_nvidia.so.0"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libcuda.so.1.1"
      containerPath: "/usr/lib/libcuda.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libcuda.so.1.1"
      containerPath: "/usr/lib/libcuda.so.1"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvbufsurface.so.1.0.0"
      containerPath: "/usr/lib/libnvbufsurface.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvbufsurface.so.1.0.0"
      containerPath: "/usr/lib/libnvbufsurface.so.1.0.0"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvidia-glsi.so.540.4.0"
      containerPath: "/usr/lib/libnvidia-glsi.so.540.4.0"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvidia-ml.so.1"
      containerPath: "/usr/lib/libnvidia-ml.so.1"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvidia-ptxjitcompiler.so.540.4.0"
      containerPath: "/usr/lib/libnvidia-ptxjitcompiler.so.1"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvmm.so"
      containerPath: "/usr/lib/libnvmm.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvos.so"
      containerPath: "/usr/lib/libnvos.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvrm_gpu.so"
      containerPath: "/usr/lib/libnvrm_gpu.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvrm_mem.so"
      containerPath: "/usr/lib/libnvrm_mem.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvv4l2.so"
      containerPath: "/usr/lib/libnvv4l2.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libGLX_nvidia.so.0"
      containerPath: "/usr/local/nvidia/lib64/libGLX_nvidia.so.0"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libcuda.so.1.1"
      containerPath: "/usr/local/nvidia/lib64/libcuda.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libcuda.so.1.1"
      containerPath: "/usr/local/nvidia/lib64/libcuda.so.1"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvidia-glsi.so.540.4.0"
      containerPath: "/usr/local/nvidia/lib64/libnvidia-glsi.so.540.4.0"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvidia-ml.so.1"
      containerPath: "/usr/local/nvidia/lib64/libnvidia-ml.so.1"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvidia-ptxjitcompiler.so.540.4.0"
      containerPath: "/usr/local/nvidia/lib64/libnvidia-ptxjitcompiler.so.1"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvos.so"
      containerPath: "/usr/local/nvidia/lib64/libnvos.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvrm_gpu.so"
      containerPath: "/usr/local/nvidia/lib64/libnvrm_gpu.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/lib/aarch64-linux-gnu/nvidia/libnvrm_mem.so"
      containerPath: "/usr/local/nvidia/lib64/libnvrm_mem.so"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
    - hostPath: "/usr/sbin/nvidia-smi"
      containerPath: "/usr/sbin/nvidia-smi"
      options:
        - "ro"
        - "nosuid"
        - "nodev"
        - "bind"
