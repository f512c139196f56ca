node-name: "info"
default-runtime: nvidia
