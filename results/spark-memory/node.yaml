# What `cluster.yaml` comes to, for `bakeoff tune --cluster`.
version: 1
provider: local
node: { vcpus: 2 }
containers: { node_memory: 2944 MiB }
