# Servers of your own. docs/reference/on-prem.md walks through a run, and docs/reference/specs.md lists every key.
version: 1
provider: ssh
workers: 10

# To run on them, name the hosts as you would for `ssh`. Either use the Hadoop that is there:
# ssh:
#   gateway: edge1
# or have bakeoff install one, and remove it afterwards:
# ssh:
#   master: node0
#   workers: [node1, node2, node3, node4, node5, node6, node7, node8, node9, node10]
#   directory: /data/scratch

# A run stops if the workers differ from this; leave out what you don't know.
node:
  vcpus: 32
  cores: 16
  memory: 128 GiB
  disk: 24 TB
  disk_rate: 900 MB/s
  network_rate: 10 Gbit/s

containers:
  node_memory: 96 GiB
  map: 4 GiB
  reduce: 8 GiB

network:
  nodes_per_rack: 20
  oversubscription: 4
